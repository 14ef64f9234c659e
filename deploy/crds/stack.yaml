---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stacks.rolecall.dev
  annotations: {rolecall.dev/abilities: "upgrade"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: Stack
    plural: stacks
    singular: stack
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
        - {name: Release, type: string, jsonPath: .status.release}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A platform of components, which are installed, updated and removed in order.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,18}[a-z0-9])?$')
              message: >-
                start metadata.name with a letter and use at most 20 lower-case letters, digits and hyphens,
                because the names of its resources start with it
          properties:
            spec:
              type: object
              required: [serviceAccountName, components]
              x-kubernetes-validations:
                - rule: "!has(self.release) || !has(self.updates)"
                  fieldPath: .release
                  message: releases come from here or from spec.updates; remove one
              properties:
                serviceAccountName:
                  description: The Stack acts as this ServiceAccount, and never with the rights of the operator.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9][a-z0-9.-]*$
                components:
                  description: Each is a resource or a chart.
                  type: array
                  maxItems: 50
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: has(self.resource) != has(self.chart)
                        message: give each component either a resource or a chart
                      - rule: "!has(self.chart) || has(self.version)"
                        fieldPath: .version
                        message: give the version of the chart
                    properties:
                      name: {type: string, maxLength: 19, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$', description: Its resource is called STACK-NAME.}
                      version:
                        description: >-
                          It replaces each ${version} in the resource's spec. If there is none, it is the tag of an App's image, the version
                          of a chart, or else spec.version.
                        type: string
                        pattern: '^[A-Za-z0-9][A-Za-z0-9_.+-]{0,62}$'
                      dependsOn: {type: array, maxItems: 50, items: {type: string, maxLength: 63}, description: Components that come before it and go after it.}
                      rollback: {type: boolean, default: true, description: With false it is never taken back to an earlier spec.}
                      timeout: {type: string, pattern: '^([0-9]+[smh])+$', description: In place of spec.timeout.}
                      resource:
                        description: A resource of a kind that has a Ready condition.
                        type: object
                        required: [kind]
                        properties:
                          apiVersion: {type: string, pattern: '^[a-z0-9.-]+/[a-z0-9]+$', default: rolecall.dev/v1alpha1}
                          kind: {type: string, pattern: '^[A-Z][A-Za-z0-9]*$'}
                          name: {type: string, pattern: '^[a-z0-9][a-z0-9.-]*$', description: In place of STACK-NAME.}
                          spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      chart:
                        description: It becomes a ChartRelease.
                        type: object
                        required: [repository, name]
                        properties:
                          repository: {type: string, maxLength: 500, pattern: '^(https?|oci)://\S+$', description: See ROLECALL_ALLOWED_URLS.}
                          name: {type: string, pattern: '^[a-z0-9][a-z0-9._-]{0,99}$', description: The chart's name there.}
                          values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                release:
                  description: New versions, in the order in which to roll them out.
                  type: object
                  required: [name, steps]
                  properties:
                    name: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_.+-]{0,62}$'}
                    steps:
                      type: array
                      minItems: 1
                      maxItems: 50
                      items:
                        type: object
                        required: [component, version]
                        properties:
                          component: {type: string}
                          version: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_.+-]{0,62}$'}
                updates:
                  description: Where to poll for a release, in the form of spec.release.
                  type: object
                  required: [url]
                  properties:
                    url: {type: string, maxLength: 500, pattern: '^https?://\S+$', description: See ROLECALL_ALLOWED_URLS.}
                    interval: {type: string, maxLength: 8, pattern: '^[1-9][0-9]*[smh]$', default: 10m}
                approval:
                  description: With Manual, a change of version waits for the annotation that status names.
                  type: string
                  enum: [Automatic, Manual]
                  default: Automatic
                timeout: {type: string, pattern: '^([0-9]+[smh])+$', default: 15m, description: How long each component has to become healthy.}
            status:
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes.}
                release: {type: string, description: The last one that was completed.}
                components:
                  description: The version and the health of each.
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                record: {type: string, description: For the role alone. What it has applied and the way back. A Secret keeps a copy.}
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
