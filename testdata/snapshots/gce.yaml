---
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: prod.example.com}
spec:
  cloudProvider: gce
  project: shop
  kubernetesVersion: 1.33.4
  clusterAutoscaler:
    enabled: true
    expander: priority
    createPriorityExpanderConfig: false
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: spot, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 50
  machineType: n2-standard-4
  minSize: 0
  maxSize: 9
  gcpProvisioningModel: SPOT
  zones: [us-east1-b, us-east1-c, us-east1-d]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: ondemand, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 10
  machineType: n2-standard-4
  minSize: 0
  maxSize: 9
  zones: [us-east1-b]
