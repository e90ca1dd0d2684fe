apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: policy-create-only
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - id: a
            namespace: policy-create-only-a
            folder: a
          - id: b
            namespace: policy-create-only-b
            folder: b
  syncPolicy:
    applicationsSync: create-only
  template:
    metadata:
      name: policy-create-only-{{ .id }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/policy-create-only.git
        targetRevision: main
        path: manifests/{{ .folder }}
      destination:
        server: https://kubernetes.default.svc
        namespace: "{{ .namespace }}"
      syncPolicy:
        automated:
          prune: true
        syncOptions:
          - CreateNamespace=true
