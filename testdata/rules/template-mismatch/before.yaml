apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: example.com}
spec:
  cloudProvider: aws
  kubernetesVersion: 1.33.4
  clusterAutoscaler: {enabled: true, expander: priority, createPriorityExpanderConfig: false}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: batch, labels: {kops.k8s.io/cluster: example.com}}
spec: {role: Node, minSize: 0, maxSize: 40, autoscalePriority: 40, taints: ["batch:NoSchedule"]}
