apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.tracked-crd-pruned.example.com
  namespace: tracked-crd-pruned-a
spec:
  group: tracked-crd-pruned.example.com
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size:
                  type: integer
                  maximum: 10
                shape:
                  type: string
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
