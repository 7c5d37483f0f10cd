{{- $flags := list (printf "--namespace=%s" .Release.Namespace) }}
{{- range $name, $value := .Values.extraArgs }}
{{- $flags = append $flags (empty $value | ternary (printf "--%s" $name) (printf "--%s=%v" $name $value)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: scaler, namespace: {{ .Release.Namespace }}}
spec:
  template:
    spec:
      containers:
      - name: main
        image: example.com/cluster-autoscaler:v1.33.0
        command: [./cluster-autoscaler]
        args: {{ concat $flags (.Values.customArgs | default list) | toJson }}
{{- if contains "priority" (.Values.extraArgs.expander | default "") }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-priority-expander, namespace: {{ .Release.Namespace }}}
data: {priorities: {{ .Values.expanderPriorities | toJson }}}
{{- end }}
