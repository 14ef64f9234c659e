---
# Generated from deploy/crd-sources/kinds/mysqlbackup.yaml by `python -m scripts.crds`. Edit that file, not this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqlbackups.rolecall.dev
  annotations: {rolecall.dev/abilities: backup}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: MySQLBackup
    listKind: MySQLBackupList
    plural: mysqlbackups
    singular: mysqlbackup
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Cluster, type: string, jsonPath: .spec.cluster}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Size, type: integer, jsonPath: .status.size}
        - {name: Version, type: string, jsonPath: .status.version}
        - {name: Location, type: string, priority: 1, jsonPath: .status.location}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: One backup of a MySQLCluster. It is taken once, and remains after the cluster is deleted.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: >-
                What to back up, and where to. Fields that are left out are taken from the cluster's spec.backup.
              type: object
              required: [cluster]
              x-kubernetes-validations:
                - rule: "!(has(self.pvc) && has(self.s3))"
                  message: set either pvc or s3, not both
              properties:
                cluster:
                  description: The name of the MySQLCluster to back up, in the same namespace. It cannot change.
                  type: string
                  maxLength: 40
                  pattern: ^[a-z][a-z0-9-]*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change; create another MySQLBackup
                pvc:
                  description: >-
                    Store backups on a PVC. The PVC remains after the cluster is deleted, whatever its deletionPolicy.
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.claimName) || !(has(self.size) || has(self.storageClassName))"
                      message: set either claimName, to use your own PVC, or size and storageClassName
                  properties:
                    size:
                      description: >-
                        The size of the PVC that the operator creates. By default, it is derived from the cluster's
                        spec.storage.size and spec.backup.keep.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
                          message: write a size above zero with its unit, such as 512Mi or 10Gi
                    storageClassName:
                      description: >-
                        The StorageClass of the PVC that the operator creates. It is used only when the PVC is created.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    claimName:
                      description: The name of an existing PVC to use instead.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                s3:
                  description: A bucket in Amazon S3 or an S3-compatible service.
                  type: object
                  required: [bucket]
                  properties:
                    bucket:
                      description: The name of the bucket. It must already exist.
                      type: string
                      maxLength: 255
                      x-kubernetes-validations:
                        - rule: self.matches('^[A-Za-z0-9._-]+$')
                          message: write the name alone, without s3://, and put folders in prefix
                    prefix:
                      description: A folder in the bucket, such as backups/shop.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                        - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                          message: write folders with single slashes, and without . or ..
                    endpoint:
                      description: The URL of the S3 service. By default, Amazon S3.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                        - rule: self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')
                          message: write a URL such as https://s3.example.com, and put credentials in a Secret
                    region: {description: The bucket's region., type: string, maxLength: 64, pattern: "^[A-Za-z0-9-]+$"}
                    addressing:
                      description: Whether the bucket's name goes in the URL's path or in its host name.
                      type: string
                      enum: [path, virtual]
                    secretName:
                      description: >-
                        A Secret with the keys AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, optionally,
                        AWS_SESSION_TOKEN.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    serviceAccountName:
                      description: >-
                        The ServiceAccount that the Job runs as. Without secretName, the Job uses that account's cloud
                        identity.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    caSecretName:
                      description: A Secret with the CA certificate of the S3 service, under the key ca.crt.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                encryption:
                  description: Encryption of the backup's files, in the age format.
                  type: object
                  required: [secretName]
                  properties:
                    secretName:
                      description: >-
                        A Secret with the output of age-keygen under the key `key`. Its first identity encrypts, and any
                        of its identities can decrypt.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                prove: {description: Whether to test the backup by loading it into a scratch server before it is published., type: boolean}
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
                deletionPolicy:
                  description: >-
                    What happens to the backup's files when this object is deleted. Retain keeps them, and Delete
                    deletes them.
                  type: string
                  default: Retain
                  enum: [Retain, Delete]
            status:
              description: The state that the last run observed.
              type: object
              default: {observedGeneration: -1}
              properties:
                phase:
                  description: >-
                    Pending, Running, Completed or Failed. Completed and Failed are final. Ready says whether the data
                    still exists.
                  type: string
                failure: {description: Why the backup failed., type: string}
                hookPending: {description: True until the after_backup hook has succeeded., type: boolean}
                time: {description: The backup has every write that was acknowledged before this time., type: string, format: date-time}
                size: {description: "The stored size of the backup, in bytes.", type: integer, format: int64}
                checksum: {description: "The SHA-256 of the file. For several files, the SHA-256 of what sha256sum prints for them.", type: string}
                engine: {description: The server that wrote the backup. Always mysql., type: string}
                version: {description: The version of the server that wrote the backup., type: string}
                location: {description: The URL of the folder that holds the backup's files and manifest., type: string}
                source:
                  description: The backup's location, in the form that a cluster's spec.restoreFrom takes.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                proven: {description: Whether a scratch server has loaded the backup successfully., type: boolean}
                keys: {description: The number of rows in the backup., type: integer, format: int64}
                gtidExecuted:
                  description: >-
                    The GTID set of exactly the transactions in the backup. If it is too long to show, only the manifest
                    has it.
                  type: string
                invalidViews:
                  description: >-
                    Up to ten views that did not work when the backup was taken. MySQL cannot create those, so the dump
                    has them as comments.
                  type: array
                  items: {type: string}
                keptSince: {description: The time of the oldest scheduled backup that this backup's pruning kept., type: string, format: date-time}
                spared:
                  description: >-
                    The times of backups older than keptSince that pruning also kept, because a restore needs them, they
                    are locked, or they hold other data. A series of backups is written as FIRST/LAST.
                  type: array
                  items: {type: string}
                pruneNote:
                  description: >-
                    What pruning could not delete: backups under S3 Object Lock, and old versions in a bucket with
                    versioning.
                  type: string
                pruneError: {description: Why older backups could not be pruned., type: string}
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
