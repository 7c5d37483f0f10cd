apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: demo.eu
  namespace: clusters
spec:
  autoscaling:
    expanders: [Priority, LeastWaste]
