apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: example.com}
spec:
  cloudProvider: aws
  kubernetesVersion: 1.33.4
  clusterAutoscaler: {enabled: true, expander: priority, createPriorityExpanderConfig: false}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: a, labels: {kops.k8s.io/cluster: example.com}}
spec: {role: Node, maxSize: 9, autoscalePriority: 50}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: b, labels: {kops.k8s.io/cluster: example.com}}
spec: {role: Node, maxSize: 9, autoscalePriority: 40}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system}
data:
  priorities: |-
    50: [a.example.com]
    40: [b.example.com]
