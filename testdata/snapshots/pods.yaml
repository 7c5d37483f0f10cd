---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - {name: main, resources: {requests: {cpu: 500m}}}
---
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  containers:
  - {name: main, resources: {requests: {cpu: 1, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: snug}
spec:
  containers:
  - {name: main, resources: {requests: {cpu: 3950m}}}
---
apiVersion: v1
kind: Pod
metadata: {name: huge}
spec:
  containers:
  - {name: main, resources: {requests: {memory: 96Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: on-spot}
spec:
  nodeSelector: {kops.k8s.io/instancegroup: spot}
  containers:
  - {name: main, resources: {requests: {cpu: 1}}}
