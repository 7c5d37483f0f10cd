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
    balanceSimilarNodeGroups: true
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: spot, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 50
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
  maxPrice: '0.20'
  subnets: [us-east-1a, us-east-1b]
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: spot-full, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 50
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 0
  maxPrice: '0.20'
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: mixed, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 30
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
  mixedInstancesPolicy: {instances: [m6i.xlarge, m5.xlarge], onDemandBase: 0, onDemandAboveBase: 50}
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
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: arm, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 20
  machineType: m6g.xlarge
  minSize: 0
  maxSize: 9
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: gpu-spot, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 40
  machineType: g5.xlarge
  minSize: 0
  maxSize: 9
  maxPrice: '0.20'
  taints: ['gpu=true:NoSchedule']
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: last, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: -5
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
