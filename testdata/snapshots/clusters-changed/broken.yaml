---
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: broken.io}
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
metadata: {name: spot, labels: {kops.k8s.io/cluster: broken.io}}
spec:
  role: Node
  autoscalePriority: 50
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
  maxPrice: '0.20'
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: ondemand, labels: {kops.k8s.io/cluster: broken.io}}
spec:
  role: Node
  autoscalePriority: 10
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: bad, labels: {kops.k8s.io/cluster: broken.io}}
spec:
  role: Node
  autoscalePriority: 5
  machineType: m6i.xlarge
  minSize: 0
  maxSize: more
