{{- if .Values.legacyFlags }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: legacy-flags
data:
  old-checkout: "on"
{{- end }}
