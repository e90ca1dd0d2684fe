apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.database.secret }}
stringData:
  DATABASE_PASSWORD: only-an-example
