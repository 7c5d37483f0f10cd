apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: ondemand
spec:
  weight: 11
  limits:
    cpu: 1000
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: ondemand}
      requirements:
      - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: spot
spec:
  weight: 51
  limits:
    cpu: 1000
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: spot}
      requirements:
      - {key: karpenter.sh/capacity-type, operator: In, values: [spot]}
