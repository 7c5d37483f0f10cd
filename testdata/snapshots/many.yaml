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
metadata: {name: spot-1, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-2, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-3, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-4, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-5, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-6, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-7, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-8, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-9, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-10, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-11, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-12, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: spot-13, labels: {kops.k8s.io/cluster: prod.example.com}}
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
metadata: {name: ondemand, labels: {kops.k8s.io/cluster: prod.example.com}}
spec:
  role: Node
  autoscalePriority: 10
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 9
