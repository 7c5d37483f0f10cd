---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: kube-system
data:
  priorities: |-
    10:
      - "x\n::error::y%0A\e[31m\u202E ::b"
      - '##[group]a ##vso[b]'
      - '``a|b` <i>*c*</i> www.example.com'
      - '\[t\](u){0}'
      - 'größe-.*'
    50:
      - spot
