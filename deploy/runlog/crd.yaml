---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runlogs.rolecall.dev
spec:
  group: rolecall.dev
  scope: Namespaced
  names: {kind: RunLog, plural: runlogs, singular: runlog}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Kind, type: string, jsonPath: ".metadata.ownerReferences[0].kind"}
        - {name: Resource, type: string, jsonPath: ".metadata.ownerReferences[0].name"}
        - {name: Last-Failure, type: date, jsonPath: .lastFailure.time}
      schema:
        openAPIV3Schema:
          description: The recent runs of the resource whose UID is its name. The operator writes it, and `rolecall logs` shows it.
          type: object
          properties:
            runs:
              description: Oldest first.
              type: array
              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
            lastFailure:
              description: It stays when its run has gone.
              type: object
              x-kubernetes-preserve-unknown-fields: true
