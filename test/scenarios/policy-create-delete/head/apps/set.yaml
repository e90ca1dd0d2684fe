apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: policy-create-delete
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - id: a
            namespace: policy-create-delete-moved
            folder: a
          - id: c
            namespace: policy-create-delete-c
            folder: c
  syncPolicy:
    applicationsSync: create-delete
  template:
    metadata:
      name: policy-create-delete-{{ .id }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/policy-create-delete.git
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
