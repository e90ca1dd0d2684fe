apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: rolling-prunes
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - env: dev
          - env: prod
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
      name: rolling-prunes-{{ .env }}
      labels:
        env: "{{ .env }}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/rolling-prunes.git
        targetRevision: main
        path: manifests/{{ .env }}
      destination:
        server: https://kubernetes.default.svc
        namespace: rolling-prunes-{{ .env }}
      syncPolicy:
        automated:
          prune: true
        syncOptions:
          - CreateNamespace=true
