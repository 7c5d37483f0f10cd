apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: spot
  labels:
    kops.k8s.io/cluster: prod.example.com
spec:
  role: Node
  manager: Karpenter
  autoscalePriority: 50
