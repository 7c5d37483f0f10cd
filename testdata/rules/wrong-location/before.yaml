apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: default
data:
  priorities: |-
    10:
      - .*
