---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisbackups.rolecall.dev
  annotations: {rolecall.dev/abilities: "backup"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: RedisBackup
    listKind: RedisBackupList
    plural: redisbackups
    singular: redisbackup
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
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: One backup of a RedisCluster. It is taken once, and outlives the cluster.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [cluster]
              description: What to back up. Whatever is left out comes from the cluster's spec.backup.
              x-kubernetes-validations:
                - rule: "!(has(self.pvc) && has(self.s3))"
                  message: give either pvc or s3
              properties:
                cluster:
                  description: The name of a RedisCluster in this namespace.
                  type: string
                  maxLength: 40
                  pattern: ^[a-z][a-z0-9-]*$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change; create another object
                pvc:
                  description: A volume. It outlives the cluster, whatever the deletion policy.
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.claimName) || !(has(self.size) || has(self.storageClassName))"
                      message: give either claimName, for a claim of your own, or size and storageClassName
                  properties:
                    size:
                      description: Of the claim that the operator makes. By default it follows spec.storage.size and keep.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
                          message: write a size above zero with its unit, such as 512Mi or 10Gi
                    storageClassName:
                      description: Of that claim, when it is made.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    claimName:
                      description: A claim of your own.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                s3:
                  description: A bucket in any S3 service.
                  type: object
                  required: [bucket]
                  properties:
                    bucket:
                      description: Its name. It must exist.
                      type: string
                      maxLength: 255
                      x-kubernetes-validations:
                        - rule: self.matches('^[A-Za-z0-9._-]+$')
                          message: write the name alone, without s3://, and put folders in prefix
                    prefix:
                      description: A folder in the bucket.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                        - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                          message: write folders with single slashes, and without . or ..
                    endpoint:
                      description: The service's URL. Without it, Amazon's.
                      type: string
                      maxLength: 512
                      x-kubernetes-validations:
                        - rule: self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')
                          message: write a URL such as https://s3.example.com, and put credentials in a Secret
                    region: {type: string, maxLength: 64, pattern: "^[A-Za-z0-9-]+$", description: The bucket's region.}
                    addressing: {type: string, enum: [path, virtual], description: "Whether the bucket is in the URL's path, or in its host."}
                    secretName:
                      description: A Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and perhaps AWS_SESSION_TOKEN.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    serviceAccountName:
                      description: The Job's account, whose identity it uses if there is no secretName.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    caSecretName:
                      description: A Secret whose ca.crt has signed the service's certificate.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                encryption:
                  description: Files in the age format.
                  type: object
                  required: [secretName]
                  properties:
                    secretName:
                      description: A Secret with the output of age-keygen under `key`. The first identity encrypts, and any decrypts.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                prove: {type: boolean, description: Restore it into a scratch server before it is published.}
                deletionPolicy:
                  description: Whether deleting this object deletes its data too.
                  type: string
                  enum: [Retain, Delete]
                  default: Retain
            status:
              description: What the last run saw.
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes.}
                phase: {type: string, description: "Pending, Running, Completed or Failed. The last two are final."}
                failure: {type: string, description: Why it failed.}
                hookPending: {type: boolean, description: The hook after_backup has not passed yet.}
                time: {type: string, format: date-time, description: It has every write that was acknowledged before this.}
                size: {type: integer, format: int64, description: The bytes that are stored.}
                checksum: {type: string, description: "SHA-256 of the file, or of what sha256sum prints for several."}
                engine: {type: string, description: The server that wrote it.}
                version: {type: string, description: Its version.}
                location: {type: string, description: The folder with the data and its manifest.}
                source:
                  description: The same, in the form of a cluster's restoreFrom.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                proven: {type: boolean, description: Whether a scratch server has restored it.}
                keys: {type: integer, format: int64, description: "How many it holds, if they were counted."}
                slots:
                  description: The ranges in each file, unless there are too many to show here.
                  type: array
                  items: {type: string}
                keptSince: {type: string, format: date-time, description: The time of the oldest scheduled backup that its pruning left.}
                spared:
                  description: The times of older ones that it left too, since a restore needs them or they hold other data. A series is FIRST/LAST.
                  type: array
                  items: {type: string}
                pruneError: {type: string, description: Why older backups could not be pruned.}
                conditions:
                  description: Ready, Reconciling and Stalled.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
