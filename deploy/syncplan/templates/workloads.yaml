{{- $chart := pick . "Values" "Release" "Chart" }}
{{- if .Values.workers }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  {{- include "syncplan.pods" (merge (dict "component" "server" "args" (list "serve" "--no-worker")) $chart) | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-worker
spec:
  replicas: {{ .Values.workers }}
  {{- include "syncplan.pods" (merge (dict "component" "worker" "args" (list "worker")) $chart) | nindent 2 }}
{{- else }}
# A StatefulSet stops its pod before it starts the next, and only one process can hold the local queue.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: 1
  serviceName: {{ .Release.Name }}
  {{- include "syncplan.pods" (merge (dict "component" "server" "args" (list "serve")) $chart) | nindent 2 }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.storage.size }}
{{- end }}
