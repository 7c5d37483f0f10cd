apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: example.com}
spec:
  cloudProvider: aws
  kubernetesVersion: 1.34.5
  clusterAutoscaler: {enabled: true, expander: priority, createPriorityExpanderConfig: false}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: nodes, labels: {kops.k8s.io/cluster: example.com}}
spec: {role: Node, autoscalePriority: 10, minSize: 0, maxSize: 9}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: batch, labels: {kops.k8s.io/cluster: example.com}}
spec:
  role: Node
  manager: Karpenter
  autoscale: false
