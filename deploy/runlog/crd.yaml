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
          description: The recent runs of one resource, named after its UID. The operator writes it, and `rolecall logs` shows it.
          type: object
          properties:
            runs:
              description: The recent runs, oldest first.
              type: array
              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
            lastFailure:
              description: The most recent failure. It is kept after its run has dropped out of `runs`.
              type: object
              x-kubernetes-preserve-unknown-fields: true
