apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: rolling-no-step
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - env: dev
          - env: prod
          - env: qa
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions:
            - key: env
              operator: In
              values:
                - dev
        - matchExpressions:
            - key: env
              operator: In
              values:
                - prod
  template:
    metadata:
      name: rolling-no-step-{{ .env }}
      labels:
        env: "{{ .env }}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/rolling-no-step.git
        targetRevision: main
        path: manifests/{{ .env }}
      destination:
        server: https://kubernetes.default.svc
        namespace: rolling-no-step-{{ .env }}
      syncPolicy:
        automated:
          prune: true
        syncOptions:
          - CreateNamespace=true
