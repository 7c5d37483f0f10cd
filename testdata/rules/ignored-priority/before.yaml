apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: example.com}
spec:
  cloudProvider: aws
  clusterAutoscaler:
    enabled: true
    expander: priority
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: nodes, labels: {kops.k8s.io/cluster: example.com}}
spec: {role: Node, autoscale: true, autoscalePriority: 10}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: spot, labels: {kops.k8s.io/cluster: example.com}}
spec: {role: Node, autoscalePriority: 50}
