---
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: prod.example.com}
spec:
  cloudProvider: aws
  kubernetesVersion: 1.33.4
  clusterAutoscaler:
    enabled: true
    expander: priority
    createPriorityExpanderConfig: false
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: ondemand, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 10
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
