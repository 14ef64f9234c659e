---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisclusters.rolecall.dev
  annotations: {rolecall.dev/abilities: "scale, backup, restore, upgrade, tls"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: RedisCluster
    listKind: RedisClusterList
    plural: redisclusters
    singular: rediscluster
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Shards, type: integer, jsonPath: .spec.shards}
        - {name: Ready-Shards, type: integer, jsonPath: .status.readyShards}
        - {name: Version, type: string, jsonPath: .status.version}
        - {name: Last-Backup, type: date, priority: 1, jsonPath: .status.backup.lastGoodTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: A sharded Redis or Valkey Cluster. Clients start at the Service of the same name, port 6379.
          type: object
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 40
              message: shorten metadata.name to 40 characters, because the names and labels of pods are made from it
            - rule: self.metadata.name.matches('^[a-z][a-z0-9-]*$')
              message: start metadata.name with a letter and use no dots, because it becomes the name of a Service
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The cluster that is wanted. Every field has a default.
              type: object
              default: {}
              x-kubernetes-validations:
                - rule: "!has(self.engine) || self.engine != 'valkey' || self.version != '8.8.0'"
                  fieldPath: .version
                  message: the default, 8.8.0, is a Redis release; with engine valkey name one of Valkey, such as 9.1.0
                - rule: "!has(self.restoreFrom) || has(oldSelf.restoreFrom)"
                  fieldPath: .restoreFrom
                  message: cannot be added to a cluster that exists; create a new one with it
              properties:
                shards:
                  description: How many masters share the 16,384 slots.
                  type: integer
                  default: 3
                  maximum: 100
                  x-kubernetes-validations:
                    - rule: self >= 3
                      message: use 3 or more, because a failover needs the votes of a majority of masters
                replicasPerShard:
                  description: How many replicas follow each master.
                  type: integer
                  default: 1
                  minimum: 0
                  maximum: 5
                engine:
                  description: The server to run. Valkey can take over from Redis 7.2 or older, and not the other way.
                  type: string
                  enum: [redis, valkey]
                  default: redis
                version:
                  description: The engine's release, 7.0 or newer. It cannot go below the major and minor that a master has run.
                  type: string
                  default: 8.8.0
                  maxLength: 16
                  x-kubernetes-validations:
                    - rule: self.matches('^([7-9]|[1-9][0-9])[.][0-9]+([.][0-9]+)?$')
                      message: name a release from 7.0 on, such as "8.8.0"; for any other tag set spec.image as well
                image:
                  description: >-
                    Replaces redis:VERSION or valkey/valkey:VERSION. It needs sh, coreutils, and the engine's server and CLI
                    on its PATH.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:/@-]*$')
                      message: write an image reference, such as redis:8.8.0-alpine, or remove the field
                storage:
                  description: The volume of each pod.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: >-
                        has(self.storageClassName) ? has(oldSelf.storageClassName)
                        && self.storageClassName == oldSelf.storageClassName : !has(oldSelf.storageClassName)
                      fieldPath: .storageClassName
                      message: cannot change; put it back
                  properties:
                    size:
                      description: The least size of each volume. They grow where their class allows it, and never shrink.
                      x-kubernetes-int-or-string: true
                      default: 1Gi
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            type(self) == string && self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$')
                            && self.matches('[1-9]')
                          message: write a size above zero with its unit, such as 512Mi or 10Gi
                    storageClassName:
                      description: The StorageClass. Without it, the default class.
                      type: string
                      maxLength: 253
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                resources:
                  description: The requests and limits of the server container.
                  type: object
                  default:
                    requests: {cpu: 100m, memory: 128Mi}
                  properties:
                    requests:
                      description: What each pod is guaranteed.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                        pattern: ^[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?$
                    limits:
                      description: What each pod may use at most.
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                        pattern: ^[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?$
                config:
                  description: >-
                    Server settings by their names in redis.conf. A value is text, a number or a boolean. Settings that
                    the operator relies on are refused.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                auth:
                  description: How clients log in.
                  type: object
                  default: {}
                  properties:
                    enabled:
                      description: >-
                        Whether clients that name no user need a password.
                      type: boolean
                      default: true
                    secretName:
                      description: >-
                        A Secret with the key `password`. Without this it is NAME-auth, which is generated unless it
                        exists. To rotate the password, edit the Secret.
                      type: string
                      pattern: &secret-name ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    overlapSeconds:
                      description: How long a replaced password goes on working.
                      type: integer
                      minimum: 0
                      default: 600
                    users:
                      description: More ACL users.
                      type: array
                      maxItems: 64
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items:
                        type: object
                        required: [name, secretName, rules]
                        properties:
                          name:
                            description: The name to log in with.
                            type: string
                            maxLength: 64
                            pattern: ^[A-Za-z0-9][A-Za-z0-9_.@-]*$
                            x-kubernetes-validations:
                              - rule: self != 'default' && !self.startsWith('rolecall-')
                                message: default and rolecall-* are the operator's; choose another name
                          secretName:
                            description: A Secret with the key `password`.
                            type: string
                            pattern: *secret-name
                          rules:
                            description: What the user may do, as in an ACL file, such as `~shop:* +@read`.
                            type: string
                            maxLength: 4096
                            x-kubernetes-validations:
                              - rule: self.matches('^[ !#-&(-~]+$')
                                message: write one line of ACL rules in ASCII, without quotes
                tls:
                  description: Encryption for clients, replication and the cluster bus.
                  type: object
                  default: {}
                  properties:
                    enabled:
                      description: Cannot change, because nodes with and without TLS cannot talk to each other.
                      type: boolean
                      default: false
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot change on a running cluster; put it back, or create another RedisCluster
                    secretName:
                      description: >-
                        A Secret with ca.crt, tls.crt and tls.key, for both server and client use. Without this, the
                        operator issues and renews one in NAME-tls.
                      type: string
                      pattern: *secret-name
                    duration:
                      description: The life of an issued certificate. It is renewed after two thirds.
                      type: string
                      default: 2160h
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                          message: write a minute or more with its unit, such as 2160h
                networkPolicy:
                  description: Lets only the cluster's own pods reach the bus port.
                  type: object
                  default: {}
                  properties:
                    enabled: {type: boolean, default: true, description: Whether there is such a NetworkPolicy.}
                    clientsFrom:
                      description: >-
                        Who may reach the other ports, as `from` in a NetworkPolicy. Without this, whoever the
                        namespace's own policies admit.
                      type: array
                      minItems: 1
                      items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                externalAccess:
                  description: A LoadBalancer Service for each pod, whose address is the one that clients are sent to.
                  type: object
                  default: {}
                  properties:
                    enabled: {type: boolean, default: false, description: Whether there are such Services.}
                    annotations:
                      description: For each Service.
                      type: object
                      additionalProperties: {type: string}
                monitoring:
                  description: Metrics and alerts.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: "!has(self.prometheusOperator) || !self.prometheusOperator || self.enabled"
                      fieldPath: .prometheusOperator
                      message: set spec.monitoring.enabled too
                  properties:
                    enabled: {type: boolean, default: false, description: Adds redis_exporter to each pod on port 9121.}
                    image: {type: string, pattern: '^\S+$', description: Replaces the exporter's image.}
                    prometheusOperator:
                      description: Adds a PodMonitor and a PrometheusRule with alerts.
                      type: boolean
                      default: false
                    labels:
                      description: For those two, so that a Prometheus selects them.
                      type: object
                      additionalProperties: {type: string}
                healing:
                  description: When the operator steps in.
                  type: object
                  default: {}
                  properties:
                    nodeGraceSeconds:
                      description: >-
                        How long a Kubernetes node may be not ready before its pods are replaced elsewhere, with new
                        volumes. Only a pod whose shard has another master is replaced.
                      type: integer
                      minimum: 0
                      default: 300
                podTemplate:
                  description: >-
                    Merged over the pod template. Containers, env and volumes merge by name, mounts by path and ports
                    by number; other lists are replaced. The server's container is named `server`.
                  type: object
                  properties:
                    metadata:
                      description: Labels and annotations to add to each pod.
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties: {type: string}
                        annotations:
                          type: object
                          additionalProperties: {type: string}
                    spec:
                      description: Any part of a pod's spec.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                backup:
                  description: Where backups go, and when. With neither interval nor schedule, they are taken only on request.
                  type: object
                  x-kubernetes-validations:
                    - rule: "!(has(self.interval) && has(self.schedule))"
                      message: give either interval or schedule
                    - rule: "!(has(self.pvc) && has(self.s3))"
                      message: give either pvc or s3
                  properties:
                    interval:
                      description: The time from one backup to the next, such as 300s or 6h.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('5s')
                          message: write 5s or more with its unit, such as 300s or 24h
                    schedule:
                      description: As in cron, such as "30 2 * * *" or "@daily".
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                        - rule: self.matches('^(@(hourly|daily|weekly|monthly)|[^ ]+( +[^ ]+){4})$')
                          message: write the five fields of cron, such as "30 2 * * *", or @hourly, @daily, @weekly or @monthly
                    timeZone: {type: string, maxLength: 64, description: "Of the schedule, such as Europe/Paris. Without it, UTC."}
                    keep: {type: integer, minimum: 1, maximum: 1000, default: 7, description: How many scheduled backups stay.}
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
                    prove: {type: boolean, default: false, description: Restore each backup into a scratch server before it is published.}
                    timeoutSeconds: {type: integer, minimum: 1, default: 3600, description: A backup that takes longer fails.}
                    podTemplate:
                      description: Merged over the pod of every Job, for restores too. Its last container is named `job`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                restoreFrom:
                  description: The data that a new cluster starts with. It is refused over volumes that hold other data.
                  type: object
                  x-kubernetes-validations:
                    - rule: "[has(self.backup), has(self.pvc), has(self.s3)].exists_one(given, given)"
                      message: give exactly one of backup, pvc and s3
                    - rule: "!(has(self.backup) && has(self.path))"
                      message: remove path; a backup object knows its own
                  properties:
                    acceptOmissions:
                      description: >-
                        Restore the keys even if the backup also has what a restore cannot copy, such as search indexes
                        and the compaction rules of time series. Without this, it is refused with their names.
                      type: boolean
                    backup:
                      description: The name of a RedisBackup.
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
                maintenanceWindow:
                  description: When pods may be restarted for a planned change. Without it, at any time. Healing never waits.
                  type: object
                  required: [schedule, duration]
                  properties:
                    schedule:
                      description: When it opens, as in cron, such as "0 2 * * sat".
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                        - rule: self.matches('^(@(hourly|daily|weekly|monthly)|[^ ]+( +[^ ]+){4})$')
                          message: write the five fields of cron, such as "0 2 * * sat"
                    duration:
                      description: How long it stays open.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                          message: write a minute or more with its unit, such as 2h
                    timeZone: {type: string, maxLength: 64, description: "Such as Europe/Paris. Without it, UTC."}
                deletionPolicy:
                  description: >-
                    What happens to volumes and credentials when the resource is deleted. Retain keeps them, and a
                    RedisCluster of the same name adopts them.
                  type: string
                  enum: [Retain, Delete]
                  default: Retain
            status:
              description: What the last run saw.
              type: object
              default: {observedGeneration: -1}
              properties:
                settled:
                  description: The size and the version in the spec when the cluster was last Ready.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                hooksResume:
                  description: The Unix time until which no hook runs, since one has cut a run short. 0 until the next run.
                  type: integer
                  format: int64
                begun:
                  description: The steps whose first hook has passed, each with its goal.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                formed:
                  description: Whether all slots have ever had an owner. From then on they are never assigned afresh.
                  type: boolean
                version:
                  description: The versions that the running servers report.
                  type: string
                dataVersion:
                  description: The newest engine and version that a master runs, and so the oldest that can load the data.
                  type: string
                slotsToMove:
                  description: While resharding, how many slots are left.
                  type: integer
                prometheusObjects:
                  description: Whether a PodMonitor and a PrometheusRule were made.
                  type: boolean
                readyShards:
                  description: Shards whose pods are all ready and follow one master.
                  type: integer
                shards:
                  description: Each shard, as its own nodes describe it.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string, description: The name of its StatefulSet.}
                      slots: {type: string, description: "Its slot ranges, such as 0-5460."}
                      slotCount: {type: integer, description: How many slots that is.}
                      nodes:
                        description: Its pods.
                        type: array
                        items:
                          type: object
                          properties:
                            pod: {type: string, description: The name of the pod.}
                            role: {type: string, description: "master, replica, or unknown if it did not answer."}
                            id: {type: string, description: Its ID in the Redis Cluster.}
                            host: {type: string, description: The Kubernetes node that it runs on.}
                            zone: {type: string, description: "That node's zone, or else its name."}
                            address: {type: string, description: The address of its load balancer.}
                backup:
                  description: The state of the schedule.
                  type: object
                  properties:
                    since: {type: string, format: date-time, description: When there first was a schedule.}
                    lastDue: {type: string, format: date-time, description: When the last scheduled backup was due.}
                    next: {type: string, format: date-time, description: When the next one is.}
                    lastGood: {type: string, description: The name of the last backup that succeeded.}
                    lastGoodTime: {type: string, format: date-time, description: Its time.}
                restore:
                  description: The last restore.
                  type: object
                  properties:
                    id: {type: string, description: Identifies the request.}
                    phase: {type: string, description: "Running, Growing, Completed or Failed."}
                    message: {type: string, description: "What is being done, or why it failed."}
                    location: {type: string, description: The backup.}
                    keys: {type: integer, format: int64, description: How many were restored.}
                conditions:
                  description: Ready, Available, BackupHealthy, Reconciling and Stalled.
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
