image:
  # Build the Dockerfile and push it to your own registry.
  repository: syncplan
  # By default, the chart's appVersion.
  tag: ""
imagePullSecrets: []

# A Secret of yours that holds the forge's variables, and REDIS_URL if there are workers.
secretName: syncplan

# Further environment variables, such as HTTPS_PROXY or SYNCPLAN_REPOSITORIES.
env: {}

# The operator's policy, as in docs/operating.md.
policy: {}

# A ConfigMap whose `ca.crt` holds every authority to trust, the public ones included.
caConfigMap: ""

# 0: one process, with its queue on a volume. More: that many workers, which need REDIS_URL.
workers: 0
# With workers: the processes that answer webhooks.
replicas: 2

storage:
  size: 20Gi
  className: ""

ingress:
  # With a host, webhooks and reports are exposed. Metrics are not.
  host: ""
  className: ""
  tlsSecretName: ""
  annotations: {}

resources:
  requests: { cpu: 500m, memory: 1Gi }
  limits: { memory: 4Gi }

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# For plugins and repository credentials.
volumes: []
volumeMounts: []
