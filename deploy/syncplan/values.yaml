image:
  # A released chart names the released image. From source, build the Dockerfile and push it to your own registry.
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

# Renders at once follow the limit on cpu, and plans at once the limit on memory: one for each GiB. `env` overrides both.
resources:
  requests: { cpu: 500m, memory: 1Gi }
  limits: { cpu: "2", memory: 4Gi }

# Lets bubblewrap start, without which no plugin runs. The pod then meets neither the restricted nor the baseline
# Pod Security standard: see "The sandbox in a pod" in docs/operating.md.
sandbox:
  enabled: false
  # A profile that allows user namespaces and mounts, if the nodes have one.
  seccompProfile: { type: Unconfined }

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
