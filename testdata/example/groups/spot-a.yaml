apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: spot-a
  labels:
    kops.k8s.io/cluster: prod.example.com
spec:
  role: Node
  autoscale: true
  autoscalePriority: 50
  machineType: m6i.xlarge
  maxPrice: "0.20"
  minSize: 0
  maxSize: 10
  subnets:
  - us-east-1a
