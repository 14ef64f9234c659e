---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdrestores.rolecall.dev
  annotations: {rolecall.dev/abilities: "restore"}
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
          description: Replaces the data of an EtcdCluster with a backup, behind the same Service. Each name and spec is tried once.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [cluster]
              description: Which cluster, and which backup.
              x-kubernetes-validations:
                - rule: "[has(self.backup), has(self.pvc), has(self.s3)].exists_one(given, given)"
                  message: give exactly one of backup, pvc and s3
                - rule: "!(has(self.backup) && has(self.path))"
                  message: remove path; a backup object knows its own
                - rule: self == oldSelf
                  message: cannot change; create another EtcdRestore
              properties:
                cluster:
                  description: The name of an EtcdCluster in this namespace.
                  type: string
                  maxLength: 40
                  pattern: ^[a-z][a-z0-9-]*$
                backup:
                  description: The name of an EtcdBackup.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                pvc:
                  description: A volume.
                  type: object
                  required: [claimName]
                  properties:
                    claimName:
                      description: Its claim.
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
                path:
                  description: >-
                    Below the prefix, or on the volume: one backup's folder, a folder whose latest backup is taken, or plain files.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
                      message: write a path below the prefix or on the volume, with single slashes and without . or ..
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
                force: {type: boolean, default: false, description: Restore even over a cluster that has a quorum.}
                keepOldVolumes: {type: boolean, default: false, description: Keep them even when the new cluster is healthy.}
            status:
              description: What the last run saw.
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes.}
                phase: {type: string, description: "Pending, Running, Growing, Completed or Failed. The last two are final."}
                message: {type: string, description: "What is being done, or why it failed."}
                location: {type: string, description: The backup.}
                keys: {type: integer, format: int64, description: How many were restored.}
                revision: {type: integer, format: int64, description: The revision at which the restored cluster began.}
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
