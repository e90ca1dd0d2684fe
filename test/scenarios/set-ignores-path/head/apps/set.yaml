apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: set-ignores-path
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - id: a
  ignoreApplicationDifferences:
    - jsonPointers:
        - /spec/source/path
  template:
    metadata:
      name: set-ignores-path-{{ .id }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/set-ignores-path.git
        targetRevision: main
        path: manifests/new
      destination:
        server: https://kubernetes.default.svc
        namespace: set-ignores-path
      syncPolicy:
        automated:
          prune: true
        syncOptions:
          - CreateNamespace=true
