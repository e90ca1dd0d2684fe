{{- define "syncplan.labels" -}}
app.kubernetes.io/name: syncplan
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* A plan with its API server and its renderers takes up to a GiB. */}}
{{- define "syncplan.planConcurrency" -}}
{{- $memory := dig "limits" "memory" "4Gi" .Values.resources | toString }}
{{- $unit := regexFind "[A-Za-z]+$" $memory }}
{{- $perGiB := get (dict "Gi" 1 "G" 1.074 "Mi" 1024 "M" 1074 "Ki" 1048576 "k" 1073742) $unit | default 1073741824 }}
{{- divf (trimSuffix $unit $memory) $perGiB | floor | int | max 1 }}
{{- end }}

{{- define "syncplan.env" -}}
SYNCPLAN_PLAN_CONCURRENCY: {{ include "syncplan.planConcurrency" . | quote }}
SYNCPLAN_WORKER_PORT: "3000"
{{- with .Values.ingress.host }}
SYNCPLAN_PUBLIC_URL: https://{{ . }}
{{- end }}
{{- if .Values.policy }}
SYNCPLAN_POLICY: /etc/syncplan/policy/policy.yaml
{{- end }}
{{- if .Values.caConfigMap }}
{{- range list "NODE_EXTRA_CA_CERTS" "GIT_SSL_CAINFO" "SSL_CERT_FILE" }}
{{ . }}: /etc/syncplan/ca/ca.crt
{{- end }}
{{- end }}
{{- end }}

{{/* A workload's selector and pods. It takes the chart's context, plus `component` and `args`. */}}
{{- define "syncplan.pods" -}}
selector:
  matchLabels: {{- include "syncplan.labels" . | nindent 4 }}
template:
  metadata:
    labels: {{- include "syncplan.labels" . | nindent 6 }}
    annotations:
      checksum/policy: {{ toYaml .Values.policy | sha256sum | quote }}
  spec:
    automountServiceAccountToken: false
    enableServiceLinks: false
    terminationGracePeriodSeconds: 35
    securityContext: {{ toJson .Values.podSecurityContext }}
    {{- if .Values.sandbox.enabled }}
    hostUsers: false
    {{- end }}
    imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
    containers:
      - name: syncplan
        image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
        args: {{ toJson .args }}
        envFrom:
          # Optional, so that the variables may come another way. With none, syncplan stops and names them.
          - secretRef: { name: {{ quote .Values.secretName }}, optional: true }
        env:
          {{- range $name, $value := mergeOverwrite (include "syncplan.env" . | fromYaml) .Values.env }}
          - { name: {{ quote $name }}, value: {{ quote $value }} }
          {{- end }}
          {{- if not .Values.env.SYNCPLAN_RENDER_CONCURRENCY }}
          - name: SYNCPLAN_RENDER_CONCURRENCY
            valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: "1" } }
          {{- end }}
        ports:
          - { name: http, containerPort: 3000 }
        livenessProbe:
          httpGet: { path: /healthz, port: http }
          timeoutSeconds: 5
        readinessProbe:
          httpGet: { path: /readyz, port: http }
          timeoutSeconds: 6
        resources: {{ toJson .Values.resources }}
        {{- $forSandbox := dict "procMount" "Unmasked" "seccompProfile" .Values.sandbox.seccompProfile "appArmorProfile" (dict "type" "Unconfined") }}
        securityContext: {{ merge (ternary $forSandbox dict .Values.sandbox.enabled) .Values.securityContext | toJson }}
        volumeMounts:
          - { name: data, mountPath: /data }
          - { name: tmp, mountPath: /tmp }
          {{- if .Values.policy }}
          - { name: policy, mountPath: /etc/syncplan/policy }
          {{- end }}
          {{- if .Values.caConfigMap }}
          - { name: ca, mountPath: /etc/syncplan/ca }
          {{- end }}
          {{- range .Values.volumeMounts }}
          - {{ toJson . }}
          {{- end }}
    volumes:
      - { name: tmp, emptyDir: {} }
      {{- if .Values.workers }}
      - { name: data, emptyDir: { sizeLimit: {{ quote .Values.storage.size }} } }
      {{- end }}
      {{- if .Values.policy }}
      - { name: policy, configMap: { name: {{ .Release.Name }}-policy } }
      {{- end }}
      {{- with .Values.caConfigMap }}
      - { name: ca, configMap: { name: {{ quote . }} } }
      {{- end }}
      {{- range .Values.volumes }}
      - {{ toJson . }}
      {{- end }}
{{- end }}
