---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: standins.bench.rolecall.dev
spec:
  group: bench.rolecall.dev
  scope: Namespaced
  names: {kind: StandIn, plural: standins}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
