{{- with .Values.policy }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-policy
data:
  policy.yaml: | {{- toYaml . | nindent 4 }}
{{- end }}
