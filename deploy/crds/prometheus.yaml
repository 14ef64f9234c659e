---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: prometheuses.rolecall.dev
  annotations: {rolecall.dev/abilities: "scale, upgrade"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: Prometheus
    plural: prometheuses
    singular: prometheus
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
        - {name: Version, type: string, jsonPath: .spec.version}
        - {name: Loaded, type: integer, jsonPath: .status.loaded}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A Prometheus server. Clients use the Service of the same name, port 9090.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')
              message: >-
                start metadata.name with a letter and use at most 40 lower-case letters, digits and hyphens,
                because the names of a Service and of pods are made from it
          properties:
            spec:
              type: object
              required: [serviceAccountName]
              properties:
                serviceAccountName:
                  description: The server discovers its targets as this ServiceAccount.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9][a-z0-9.-]*$
                version: {type: string, pattern: '^(2\.(5[0-9]|49)|3\.[0-9]+)\.[0-9]+$', default: 2.53.3, description: From 2.49.0 on and with no v.}
                image: {type: string, pattern: '^\S+$', description: Replaces the official one. It needs promtool and a shell.}
                replicas: {type: integer, minimum: 1, maximum: 10, default: 1, description: Each scrapes everything and has its own volume.}
                retention: {type: string, pattern: '^[1-9][0-9]{0,5}(ms|s|m|h|d|w|y)$', default: 24h, description: How long samples are kept.}
                retentionSize: {type: string, pattern: '^[1-9][0-9]*[MGT]i?B$', description: And up to how much of them such as 6GB.}
                scrapeInterval: {type: string, pattern: '^[1-9][0-9]{0,5}(ms|s|m|h|d|w|y)$', default: 30s, description: For monitors that give none.}
                evaluationInterval: {type: string, pattern: '^[1-9][0-9]{0,5}(ms|s|m|h|d|w|y)$', default: 30s, description: For rule groups that give none.}
                externalLabels:
                  description: Added to alerts.
                  type: object
                  maxProperties: 50
                  additionalProperties: {type: string, maxLength: 253}
                  x-kubernetes-validations:
                    - rule: self.all(name, name.matches('^[a-zA-Z_][a-zA-Z0-9_]*$'))
                      message: use letters, digits and underscores in the name of a label
                alerting:
                  description: Where alerts go.
                  type: object
                  properties:
                    alertmanagers:
                      description: Each is a Service, or one pod of a headless Service as POD.SERVICE.
                      type: array
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {type: string, pattern: '^[a-z0-9][a-z0-9.-]*$'}
                          namespace: {type: string, pattern: '^[a-z0-9][a-z0-9-]*$'}
                          port: {type: integer, minimum: 1, maximum: 65535, default: 9093}
                          scheme: {type: string, enum: [http, https], default: http}
                storage:
                  description: The volume of each pod. It stays when the Prometheus is deleted, and the same name adopts it.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: >-
                        has(self.storageClassName) ? has(oldSelf.storageClassName)
                        && self.storageClassName == oldSelf.storageClassName : !has(oldSelf.storageClassName)
                      fieldPath: .storageClassName
                      message: cannot change; put it back
                  properties:
                    size: {type: string, pattern: '^[1-9][0-9]*[MGT]i?$', default: 8Gi, description: It can grow if its class allows.}
                    storageClassName: {type: string, maxLength: 253}
                resources: {type: object, x-kubernetes-preserve-unknown-fields: true, default: {}, description: Requests and limits as in a pod.}
                podTemplate:
                  description: Merged over the pod template, as for a store. The container is named `server`.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                serviceMonitorSelector:
                  description: The ServiceMonitor objects to load. Empty means all, and absent none.
                  <<: &selector
                    type: object
                    properties:
                      matchLabels:
                        type: object
                        additionalProperties: {type: string, pattern: '^[A-Za-z0-9_.-]{0,63}$'}
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required: [key, operator]
                          properties:
                            key: {type: string, pattern: '^[A-Za-z0-9_./-]+$'}
                            operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                            values: {type: array, items: {type: string, pattern: '^[A-Za-z0-9_.-]{0,63}$'}}
                serviceMonitorNamespaceSelector:
                  description: The namespaces to look in, as the ServiceAccount. Empty means all, and absent its own.
                  <<: *selector
                podMonitorSelector:
                  description: The PodMonitor objects to load. Empty means all, and absent none.
                  <<: *selector
                podMonitorNamespaceSelector:
                  description: The namespaces to look in, as the ServiceAccount. Empty means all, and absent its own.
                  <<: *selector
                ruleSelector:
                  description: The PrometheusRule objects to load. Empty means all, and absent none.
                  <<: *selector
                ruleNamespaceSelector:
                  description: The namespaces to look in, as the ServiceAccount. Empty means all, and absent its own.
                  <<: *selector
            status:
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes.}
                loaded: {type: integer, description: The monitors and rules that are in the configuration.}
                leftOut:
                  description: Those that are not, with why.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      why: {type: string}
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
