---
# Generated from deploy/crd-sources/kinds/mysqldatabase.yaml by `python -m scripts.crds`. Edit that file, not this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqldatabases.rolecall.dev
  labels: {servicebinding.io/provisioned-service: "true"}
  annotations: {rolecall.dev/abilities: ""}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: MySQLDatabase
    listKind: MySQLDatabaseList
    plural: mysqldatabases
    singular: mysqldatabase
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.cluster}
        - {name: Database, type: string, jsonPath: .status.database}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: >-
            A database in a MySQLCluster, a user with rights on only that database, and the Secret NAME-connection for
            an application.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: metadata.name may have at most 63 characters, because it is used as a label
            - rule: self.metadata.name != self.spec.cluster
              message: >-
                metadata.name must differ from spec.cluster, because the cluster has the Secret NAME-connection. Choose
                another name, and put this one in spec.database
            - rule: >-
                has(self.spec.database) ||
                !self.metadata.name.matches('^(mysql|sys|(information|performance)[-.]schema|all)$')
              message: metadata.name would give a database name that is reserved. Set spec.database
            - rule: has(self.spec.user) || !self.metadata.name.matches('^(root$|rolecall[-.])')
              message: metadata.name would give a user name that is reserved. Set spec.user
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The cluster, the names and the password.
              type: object
              required: [cluster]
              x-kubernetes-validations:
                - rule: >-
                    has(self.database) ? has(oldSelf.database) && self.database == oldSelf.database :
                    !has(oldSelf.database)
                  fieldPath: .database
                  message: cannot change, because MySQL cannot rename a database; create another MySQLDatabase
                - rule: "has(self.user) ? has(oldSelf.user) && self.user == oldSelf.user : !has(oldSelf.user)"
                  fieldPath: .user
                  message: cannot change; delete this MySQLDatabase with the deletionPolicy Retain, and create it again
              properties:
                cluster:
                  description: The name of the MySQLCluster, in the same namespace. It need not exist yet.
                  type: string
                  maxLength: 40
                  pattern: ^[a-z][a-z0-9-]*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change, because the data would stay behind; create another MySQLDatabase
                database:
                  description: >-
                    The name of the database. By default the resource's name, with an underscore for each hyphen and
                    dot. If the database exists, it is adopted.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9_$-]+$')
                      message: use only letters, digits, underscores, hyphens and dollar signs
                    - rule: >-
                        !(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema', 'all'])
                      message: this name is reserved; choose another
                    - rule: size(self.replace('_', '__')) <= 64
                      message: >-
                        may have at most 64 characters, and an underscore counts twice because a GRANT must escape it
                user:
                  description: >-
                    The name of the user. By default the resource's name, with an underscore for each hyphen and dot. A
                    name of over 32 characters is shortened, and ends in a hash.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9_.-]+$')
                      message: use only letters, digits, underscores, hyphens and dots
                    - rule: "!self.matches('^(root$|rolecall_|mysql[.])')"
                      message: root and the names that start with rolecall_ or mysql. are reserved; choose another
                characterSet:
                  description: >-
                    The default character set of new tables, such as utf8mb4. Without this and collation, a new database
                    gets the server's.
                  type: string
                  maxLength: 64
                  pattern: ^[a-z0-9]+$
                collation:
                  description: >-
                    The default collation of new tables, such as utf8mb4_bin. By default that of the character set.
                  type: string
                  maxLength: 64
                  pattern: ^[a-z0-9_]+$
                auth:
                  description: The user's password.
                  type: object
                  default: {}
                  properties:
                    secretName:
                      description: >-
                        The Secret with the password, under the key `password`. By default NAME-password, which is
                        generated if it does not exist. To rotate the password, edit the Secret.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    overlapSeconds:
                      description: For how many seconds the old password keeps working after a rotation.
                      type: integer
                      default: 600
                      minimum: 0
                deletionPolicy:
                  description: >-
                    What deleting this resource does. Retain locks the user, and keeps the data and the Secrets. Delete
                    drops the database and the user, unless the database was adopted.
                  type: string
                  default: Retain
                  enum: [Retain, Delete]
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
                database: {description: The name of the database., type: string}
                user: {description: The name of the user., type: string}
                origin: {description: "Created, or Adopted if the database was there first. An adopted database is never dropped.", type: string}
                binding:
                  description: The Secret for applications, as the Service Binding specification names it.
                  type: object
                  properties:
                    name: {description: The name of the Secret., type: string}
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
