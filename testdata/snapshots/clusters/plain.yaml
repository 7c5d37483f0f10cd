---
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: plain.io}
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
metadata: {name: nodes, labels: {kops.k8s.io/cluster: plain.io}}
spec:
  role: Node
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
