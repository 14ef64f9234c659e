---
# Generated from deploy/crd-sources/kinds/mysqlrestore.yaml by `python -m scripts.crds`. Edit that file, not this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mysqlrestores.rolecall.dev
  annotations: {rolecall.dev/abilities: restore}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: MySQLRestore
    listKind: MySQLRestoreList
    plural: mysqlrestores
    singular: mysqlrestore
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
        - {name: Backup, type: string, jsonPath: .spec.backup}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: >-
            Replaces all data of a MySQLCluster with a backup or a mysqldump file, behind the same Services and root
            password. Each combination of name and spec is tried only once, so use a new name for another attempt.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The cluster to restore, and the backup to restore it from. Only inheritedMetadata can change.
              type: object
              required: [cluster]
              x-kubernetes-validations:
                - rule: "[has(self.backup), has(self.pvc), has(self.s3)].exists_one(given, given)"
                  message: set exactly one of backup, pvc and s3
                - rule: "!(has(self.backup) && has(self.path))"
                  message: remove path, because a MySQLBackup already has its location
                - rule: >-
                    (has(self.cluster) ? has(oldSelf.cluster) && self.cluster == oldSelf.cluster :
                    !has(oldSelf.cluster)) && (has(self.backup) ? has(oldSelf.backup) && self.backup == oldSelf.backup :
                    !has(oldSelf.backup)) && (has(self.pvc) ? has(oldSelf.pvc) && self.pvc == oldSelf.pvc :
                    !has(oldSelf.pvc)) && (has(self.s3) ? has(oldSelf.s3) && self.s3 == oldSelf.s3 : !has(oldSelf.s3))
                    && (has(self.path) ? has(oldSelf.path) && self.path == oldSelf.path : !has(oldSelf.path)) &&
                    (has(self.encryption) ? has(oldSelf.encryption) && self.encryption == oldSelf.encryption :
                    !has(oldSelf.encryption)) && (has(self.database) ? has(oldSelf.database) && self.database ==
                    oldSelf.database : !has(oldSelf.database)) && (has(self.force) ? has(oldSelf.force) && self.force ==
                    oldSelf.force : !has(oldSelf.force)) && (has(self.keepOldVolumes) ? has(oldSelf.keepOldVolumes) &&
                    self.keepOldVolumes == oldSelf.keepOldVolumes : !has(oldSelf.keepOldVolumes))
                  message: cannot change, except for inheritedMetadata; create another MySQLRestore
                - rule: "!(has(self.backup) && has(self.database))"
                  message: remove database, because a MySQLBackup is restored whole
              properties:
                cluster:
                  description: The name of the MySQLCluster to restore, in the same namespace.
                  type: string
                  maxLength: 40
                  pattern: ^[a-z][a-z0-9-]*$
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
                backup:
                  description: The name of a MySQLBackup in the same namespace.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                pvc:
                  description: The PVC that holds the backup.
                  type: object
                  required: [claimName]
                  properties:
                    claimName: {description: The name of the PVC., type: string, maxLength: 253, pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"}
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
                path:
                  description: >-
                    A path below the S3 prefix or on the PVC. It can be the folder of one backup, a folder of backups
                    from which the latest is used, or plain mysqldump files.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                      message: write a path below the prefix or on the volume, with single slashes and without . or ..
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
                database:
                  description: >-
                    The database to load a mysqldump file into, if the file has no USE statement. By default, the one
                    that the file's header names.
                  type: string
                  minLength: 1
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: >-
                        !(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema']) &&
                        !self.endsWith(' ')
                      message: name a database that is not one of MySQL's own, with no space at its end
                force: {description: Whether to restore even if the cluster serves. Writes after the backup are lost., type: boolean, default: false}
                keepOldVolumes:
                  description: >-
                    Whether to keep the old instances' PVCs. By default, they are deleted once the restored cluster is
                    healthy.
                  type: boolean
                  default: false
            status:
              description: The state that the last run observed.
              type: object
              default: {observedGeneration: -1}
              properties:
                phase:
                  description: >-
                    Pending, Running, Growing (the data is restored, and members are being added), Completed or Failed.
                    Completed and Failed are final.
                  type: string
                message: {description: "What the restore is doing, or why it failed.", type: string}
                location: {description: The location of the restored backup., type: string}
                keys: {description: The number of rows that were restored., type: integer, format: int64}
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
