---
# Generated from deploy/crd-sources/kinds/mysqlbackupvolume.yaml by `python -m scripts.crds`. Edit that file, not this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqlbackupvolumes.rolecall.dev
  annotations: {rolecall.dev/abilities: ""}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: MySQLBackupVolume
    listKind: MySQLBackupVolumeList
    plural: mysqlbackupvolumes
    singular: mysqlbackupvolume
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.cluster}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: >-
            Keeps a node drain from leaving the backup PVC of a MySQLCluster behind, also after the cluster is deleted.
            The operator creates it with the name of the PVC, and deletes it when the PVC is gone.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name == self.spec.cluster + '-mysql-backups'
              message: metadata.name must be the name of the backup PVC, which is spec.cluster and then -mysql-backups
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The cluster whose backups the PVC holds, and how the pods for that PVC run.
              type: object
              required: [cluster]
              properties:
                cluster: {description: "The name of the MySQLCluster, in the same namespace.", type: string, maxLength: 40, pattern: "^[a-z][a-z0-9-]*$"}
                clusterSpec:
                  description: >-
                    A copy of those fields of the cluster's spec that decide how its backup Jobs run. The cluster keeps
                    it up to date, so edit it only once the cluster is deleted.
                  type: object
                  default: {}
                  properties:
                    resources:
                      description: The servers' `limits`. A Job gets a limit only where they have one.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    podTemplate:
                      description: Where the servers' pods may run, and their pull secrets.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        spec:
                          description: Fields of the pod.
                          type: object
                          nullable: true
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            tolerations:
                              description: The taints that the pod tolerates.
                              type: array
                              nullable: true
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    backup:
                      description: The cluster's backup settings.
                      type: object
                      properties:
                        podTemplate:
                          description: Overrides that are merged into the pod of every Job.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            spec:
                              description: Fields of the pod.
                              type: object
                              nullable: true
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                tolerations:
                                  description: The taints that the pod tolerates.
                                  type: array
                                  nullable: true
                                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                inheritedMetadata:
                  description: >-
                    Labels and annotations for every object of this resource, pods and PVCs included. A change reaches
                    existing objects too. Where an object already has a key, its own value stays.
                  type: object
                  properties:
                    labels:
                      description: The labels to add.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            && !k.matches('^[^/]{254}'))
                          message: write each key as NAME or DOMAIN/NAME, such as team or example.com/cost-center
                          messageExpression: >-
                            'the key "%s" is not valid: write NAME or DOMAIN/NAME, where NAME has at most 63 letters,
                            digits, hyphens, underscores and dots, and starts and ends with a letter or
                            digit'.format([self.filter(k,
                            !k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            || k.matches('^[^/]{254}'))[0]])
                        - rule: >-
                            !self.exists(k, k.startsWith('rolecall.dev/') ||
                            k.matches('^app[.]kubernetes[.]io/(name|instance|component|managed-by)$') ||
                            k.matches('^(batch|apps|statefulset)[.]kubernetes[.]io/') || k in
                            ['controller-revision-hash', 'pod-template-hash', 'controller-uid', 'job-name'])
                          message: >-
                            remove the labels by which the operator and Kubernetes select objects, such as
                            app.kubernetes.io/instance
                          messageExpression: >-
                            'remove %s, because the operator or Kubernetes selects objects by it'.format([self.filter(k,
                            k.startsWith('rolecall.dev/') ||
                            k.matches('^app[.]kubernetes[.]io/(name|instance|component|managed-by)$') ||
                            k.matches('^(batch|apps|statefulset)[.]kubernetes[.]io/') || k in
                            ['controller-revision-hash', 'pod-template-hash', 'controller-uid', 'job-name'])[0]])
                      additionalProperties:
                        type: string
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                            message: >-
                              use only letters, digits, hyphens, underscores and dots, with a letter or digit at each
                              end, or make it an annotation
                            messageExpression: >-
                              '"%s" cannot be a label: use only letters, digits, hyphens, underscores and dots, with a
                              letter or digit at each end, or make it an annotation'.format([self])
                    annotations:
                      description: The annotations to add.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            && !k.matches('^[^/]{254}'))
                          message: write each key as NAME or DOMAIN/NAME, such as team or example.com/cost-center
                          messageExpression: >-
                            'the key "%s" is not valid: write NAME or DOMAIN/NAME, where NAME has at most 63 letters,
                            digits, hyphens, underscores and dots, and starts and ends with a letter or
                            digit'.format([self.filter(k,
                            !k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            || k.matches('^[^/]{254}'))[0]])
                        - rule: >-
                            !self.exists(k, k.matches('^(rolecall[.]dev|operator-sdk|helm[.]sh|meta[.]helm[.]sh)/') ||
                            k.matches('^(deployment|pv|volume|volume[.]beta)[.]kubernetes[.]io/') || k in
                            ['kubectl.kubernetes.io/last-applied-configuration', 'kubectl.kubernetes.io/restartedAt'])
                          message: >-
                            remove the annotations that control the operator, Helm or Kubernetes, such as
                            rolecall.dev/paused
                          messageExpression: >-
                            'remove %s, because it controls what the operator, Helm or Kubernetes does with an
                            object'.format([self.filter(k,
                            k.matches('^(rolecall[.]dev|operator-sdk|helm[.]sh|meta[.]helm[.]sh)/') ||
                            k.matches('^(deployment|pv|volume|volume[.]beta)[.]kubernetes[.]io/') || k in
                            ['kubectl.kubernetes.io/last-applied-configuration',
                            'kubectl.kubernetes.io/restartedAt'])[0]])
                      additionalProperties: {type: string, maxLength: 16384}
            status:
              description: The state that the last run observed.
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {description: The generation that this status describes., type: integer, format: int64}
                conditions:
                  description: The conditions Ready, Reconciling and Stalled.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {description: The name of the condition., type: string}
                      status:
                        description: Whether the condition holds.
                        type: string
                        enum: ["True", "False", Unknown]
                      reason: {description: "Why, as one CamelCase word.", type: string}
                      message: {description: "The details, and what to do.", type: string}
                      lastTransitionTime: {description: When the condition's status last changed., type: string, format: date-time}
                      observedGeneration: {description: The generation that the condition describes., type: integer, format: int64}
