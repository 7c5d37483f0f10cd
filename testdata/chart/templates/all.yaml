{{- $namespace := .Release.Namespace }}
{{- if and (eq (toString .Values.cloudProvider) "clusterapi") (eq (toString .Values.clusterAPIMode) "kubeconfig-incluster") }}
{{- $namespace = .Values.clusterAPIConfigMapsNamespace | default "kube-system" }}
{{- end }}
{{- $flags := list (printf "--namespace=%s" $namespace) (printf "--cloud-provider=%s" (.Values.cloudProvider | default "aws")) }}
{{- $arguments := .Values.extraArgs | default dict }}
{{- range $key, $value := $arguments }}
{{- $name := splitList "_" $key | first }}
{{- $flags = append $flags (kindIs "invalid" $value | ternary (printf "--%s" $name) (printf "--%s=%v" $name $value)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: scaler, namespace: {{ .Release.Namespace }}}
spec:
  replicas: {{ hasKey .Values "replicaCount" | ternary .Values.replicaCount 1 }}
  template:
    spec:
      containers:
      - name: main
        image: example.com/cluster-autoscaler:{{ (.Values.image).tag | default "v1.33.0" }}
        command: [./cluster-autoscaler]
        args: {{ concat $flags (.Values.customArgs | default list) | toJson }}
{{- if contains "priority" ($arguments.expander | default "") }}
{{- $priorities := .Values.expanderPriorities }}
{{- if kindIs "map" $priorities }}
{{- $priorities = "" }}
{{- range $priority, $patterns := .Values.expanderPriorities }}
{{- $priorities = printf "%s%s: %s\n" $priorities $priority (toJson $patterns) }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-priority-expander, namespace: {{ .Release.Namespace }}}
data: {priorities: {{ $priorities | toJson }}}
{{- end }}
{{- range .Values.extraObjects }}
---
{{ toYaml . }}
{{- end }}
