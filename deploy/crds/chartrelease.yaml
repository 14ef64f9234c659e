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
          description: A Helm release of a chart from a repository. The release has the resource's name.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,51}[a-z0-9])?$')
              message: start metadata.name with a letter and use at most 53 lower-case letters, digits and hyphens, because it names the release
          properties:
            spec:
              description: The desired state.
              type: object
              required: [serviceAccountName, chart]
              properties:
                serviceAccountName:
                  description: Helm acts as this ServiceAccount, and never with the operator's RBAC permissions.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9][a-z0-9.-]*$
                chart:
                  description: The chart to install.
                  type: object
                  required: [repository, name, version]
                  properties:
                    repository:
                      description: The chart repository's URL. The operator's ROLECALL_ALLOWED_URLS must allow it.
                      type: string
                      maxLength: 500
                      pattern: '^(https?|oci)://\S+$'
                    name: {type: string, pattern: '^[a-z0-9][a-z0-9._-]{0,99}$', description: The chart's name in the repository.}
                    version:
                      description: The chart's exact version. Ranges are not allowed.
                      type: string
                      maxLength: 63
                      pattern: '^v?[0-9]+\.[0-9]+\.[0-9]+([-+][A-Za-z0-9.+-]+)?$'
                values: {type: object, x-kubernetes-preserve-unknown-fields: true, default: {}, description: The chart's values.}
                timeout:
                  description: How long the workloads may take to become ready. After that an upgrade is rolled back.
                  type: string
                  pattern: '^([0-9]+[smh])+$'
                  default: 5m
            status:
              description: The observed state, as reported by the operator.
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes.}
                release: {type: object, x-kubernetes-preserve-unknown-fields: true, description: The deployed revision and the last healthy one.}
                workloads:
                  description: The health of each workload, and of any other object that is not ready.
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                conditions:
                  description: The standard conditions, such as Ready, Reconciling and Stalled.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string, description: The name of the condition.}
                      status: {type: string, enum: ["True", "False", Unknown], description: Whether the condition holds.}
                      reason: {type: string, description: A CamelCase word for the cause.}
                      message: {type: string, description: The cause and what to do about it.}
                      lastTransitionTime: {type: string, format: date-time, description: When the condition's status last changed.}
                      observedGeneration: {type: integer, format: int64, description: The generation that the condition describes.}
