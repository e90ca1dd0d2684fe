apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {{- include "syncplan.labels" (dict "Release" .Release "component" "server") | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
