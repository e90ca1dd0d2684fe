apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: policy-create-update
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - id: a
            namespace: policy-create-update-a
            folder: a
          - id: b
            namespace: policy-create-update-b
            folder: b
  syncPolicy:
    applicationsSync: create-update
  template:
    metadata:
      name: policy-create-update-{{ .id }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/policy-create-update.git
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
