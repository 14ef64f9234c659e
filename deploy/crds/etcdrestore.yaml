---
# Generated from deploy/crd-sources/kinds/etcdrestore.yaml by `python -m scripts.crds`. Edit that file, not this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdrestores.rolecall.dev
  annotations: {rolecall.dev/abilities: restore}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: EtcdRestore
    listKind: EtcdRestoreList
    plural: etcdrestores
    singular: etcdrestore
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
            Replaces the data of an EtcdCluster with a backup, behind the same Service. Each combination of name and
            spec is tried only once, so use a new name for another attempt.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The cluster to restore, and the backup to restore it from. It cannot change.
              type: object
              required: [cluster]
              x-kubernetes-validations:
                - rule: "[has(self.backup), has(self.pvc), has(self.s3)].exists_one(given, given)"
                  message: set exactly one of backup, pvc and s3
                - rule: "!(has(self.backup) && has(self.path))"
                  message: remove path, because an EtcdBackup already has its location
                - rule: self == oldSelf
                  message: cannot change; create another EtcdRestore
              properties:
                cluster:
                  description: The name of the EtcdCluster to restore, in the same namespace.
                  type: string
                  maxLength: 40
                  pattern: ^[a-z][a-z0-9-]*$
                backup:
                  description: The name of an EtcdBackup in the same namespace.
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
                    from which the latest is used, or plain snapshot files.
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
                force: {description: Whether to restore even if the cluster has a quorum. Writes after the backup are lost., type: boolean, default: false}
                keepOldVolumes:
                  description: >-
                    Whether to keep the old members' PVCs. By default, they are deleted once the restored cluster is
                    healthy.
                  type: boolean
                  default: false
            status:
              description: The state that the last run observed.
              type: object
              default: {observedGeneration: -1}
              properties:
                revision: {description: The etcd revision at which the restored cluster started., type: integer, format: int64}
                phase:
                  description: >-
                    Pending, Running, Growing (the data is restored, and members are being added), Completed or Failed.
                    Completed and Failed are final.
                  type: string
                message: {description: "What the restore is doing, or why it failed.", type: string}
                location: {description: The location of the restored backup., type: string}
                keys: {description: The number of keys that were restored., type: integer, format: int64}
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
