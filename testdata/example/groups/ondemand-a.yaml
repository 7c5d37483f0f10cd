apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: ondemand-a
  labels:
    kops.k8s.io/cluster: prod.example.com
spec:
  role: Node
  autoscale: true
  autoscalePriority: 40
  machineType: m6i.xlarge
  minSize: 0
  maxSize: 10
  subnets:
  - us-east-1a
