apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: workers
  namespace: clusters
  annotations:
    kops-priority/autoscale-priority: "10"
spec:
  clusterName: demo.eu
  autoScaling: {min: 1, max: 10}
  management:
    upgradeType: Replace
  platform:
    type: AWS
    aws:
      instanceType: m6i.xlarge
---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: workers-spot
  namespace: clusters
  annotations:
    kops-priority/autoscale-priority: "50"
spec:
  clusterName: demo.eu
  autoScaling: {min: 1, max: 10}
  management:
    upgradeType: Replace
  platform:
    type: AWS
    aws:
      instanceType: m6a.xlarge
      placement:
        marketType: Spot
