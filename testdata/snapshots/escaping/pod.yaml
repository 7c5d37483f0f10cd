apiVersion: v1
kind: Pod
metadata: {name: "::web|`a`\e[31m<b>"}
spec:
  nodeSelector: {"team|x": "*a* ##[b]"}
  containers:
  - {name: main, resources: {requests: {cpu: 1}}}
