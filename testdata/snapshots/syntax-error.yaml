kind: Cluster
metadata:
  name: [unclosed
