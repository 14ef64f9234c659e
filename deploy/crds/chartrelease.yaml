---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: chartreleases.rolecall.dev
  annotations: {rolecall.dev/abilities: "upgrade"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: ChartRelease
    plural: chartreleases
    singular: chartrelease
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Chart, type: string, jsonPath: .spec.chart.name}
        - {name: Version, type: string, jsonPath: .status.release.version}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A Helm release of the same name, from a chart repository.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,51}[a-z0-9])?$')
              message: start metadata.name with a letter and use at most 53 lower-case letters, digits and hyphens, because it names the release
          properties:
            spec:
              type: object
              required: [serviceAccountName, chart]
              properties:
                serviceAccountName:
                  description: Helm acts as this ServiceAccount, and never with the rights of the operator.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9][a-z0-9.-]*$
                chart:
                  description: What to install.
                  type: object
                  required: [repository, name, version]
                  properties:
                    repository: {type: string, maxLength: 500, pattern: '^(https?|oci)://\S+$', description: See ROLECALL_ALLOWED_URLS.}
                    name: {type: string, pattern: '^[a-z0-9][a-z0-9._-]{0,99}$', description: The chart's name there.}
                    version: {type: string, maxLength: 63, pattern: '^v?[0-9]+\.[0-9]+\.[0-9]+([-+][A-Za-z0-9.+-]+)?$', description: Exactly one.}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true, default: {}, description: The chart's values.}
                timeout: {type: string, pattern: '^([0-9]+[smh])+$', default: 5m, description: An upgrade that is not healthy by then is rolled back.}
            status:
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes.}
                release: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The revision that is deployed and the last that was healthy.}
                workloads:
                  description: The health of each workload, and of anything else that is not ready.
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
