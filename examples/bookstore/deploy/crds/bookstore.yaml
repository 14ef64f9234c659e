---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bookstores.examples.rolecall.dev
  annotations: {rolecall.dev/abilities: upgrade}
spec:
  group: examples.rolecall.dev
  scope: Namespaced
  names: {kind: BookStore, plural: bookstores, singular: bookstore, categories: [rolecall]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A release of the chart bookstore.
          type: object
          properties:
            spec:
              description: The chart's values.
              type: object
              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              default: {observedGeneration: -1}
              x-kubernetes-preserve-unknown-fields: true
