---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdclusters.rolecall.dev
  annotations: {rolecall.dev/abilities: "scale, backup, restore, upgrade, tls"}
spec:
  group: rolecall.dev
  scope: Namespaced
  names:
    kind: EtcdCluster
    listKind: EtcdClusterList
    plural: etcdclusters
    singular: etcdcluster
    categories: [rolecall]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.healthyMembers}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Size, type: integer, jsonPath: .spec.size}
        - {name: Healthy, type: integer, jsonPath: .status.healthyMembers}
        - {name: Leader, type: string, priority: 1, jsonPath: .status.leader}
        - {name: Version, type: string, jsonPath: .status.version}
        - {name: Last-Backup, type: date, priority: 1, jsonPath: .status.backup.lastGoodTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: An etcd cluster. Clients use the Service of the same name, port 2379.
          required: [spec]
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
              description: The cluster that you want.
              type: object
              required: [version]
              x-kubernetes-validations:
                - rule: "!has(self.restoreFrom) || has(oldSelf.restoreFrom)"
                  fieldPath: .restoreFrom
                  message: cannot be added to a cluster that exists; create a new one with it, or an EtcdRestore
              properties:
                size:
                  description: The number of members.
                  type: integer
                  default: 3
                  minimum: 1
                  maximum: 9
                  x-kubernetes-validations:
                    - rule: self % 2 == 1
                      message: use an odd number; an even one survives no more failures than one member fewer, and has more to fail
                version:
                  description: The release of etcd, such as "3.5.16". A change is an upgrade, behind a backup.
                  type: string
                  maxLength: 16
                  x-kubernetes-validations:
                    - rule: self.matches('^3[.][4-7][.](0|[1-9][0-9]?)$')
                      message: name a release from 3.4 to 3.7 with its patch level and no v, such as "3.5.16"
                    - rule: "!self.matches('^3[.](5[.][0-5]|4[.]([0-9]|1[0-5]))$')"
                      message: use 3.4.16, 3.5.6 or later; 3.5 could lose data before that, and 3.4 failed its probes when full
                image:
                  description: Replaces gcr.io/etcd-development/etcd:vVERSION. It needs /usr/local/bin/etcd of that version.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:/@-]*$')
                      message: write an image reference, or remove the field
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
                      default: 8Gi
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
                    requests: {cpu: 100m, memory: 256Mi}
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
                    More flags, by their names without the dashes. A value is text, a number or a boolean. Flags that the
                    operator relies on are refused.
                  type: object
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                clusterDomain:
                  description: The DNS domain of the Kubernetes cluster.
                  type: string
                  default: cluster.local
                  maxLength: 100
                  pattern: &dns-name ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change, because the members know each other by name; put it back
                tls:
                  description: Mutual TLS, for clients and between members.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: self.enabled || !has(self.secrets)
                      fieldPath: .secrets
                      message: remove it, or leave spec.tls.enabled on
                  properties:
                    enabled:
                      description: Cannot change, because the members know each other by URL.
                      type: boolean
                      default: true
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: cannot change on a running cluster; put it back, or create another EtcdCluster
                    secrets:
                      description: Your own Secrets, each with ca.crt, tls.crt and tls.key. Without this, the operator issues them.
                      type: object
                      required: [server, peer, client]
                      properties:
                        server: {type: string, pattern: *dns-name, description: "What clients see, for server and client use."}
                        peer: {type: string, pattern: *dns-name, description: "Between members, for server and client use."}
                        client: {type: string, pattern: *dns-name, description: What the operator logs in with.}
                    duration:
                      description: The life of an issued certificate. It is renewed after two thirds.
                      default: 2160h
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                          message: write a minute or more with its unit, such as 2160h
                    overlap:
                      description: The time that clients have to load each step of the rotation of an issued authority.
                      default: 24h
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('1s')
                          message: write a time with its unit, such as 24h
                auth:
                  description: etcd's own users and roles.
                  type: object
                  default: {}
                  properties:
                    enabled: {type: boolean, default: false, description: Whether clients must log in.}
                    secretName:
                      description: >-
                        A Secret with root's password under the key `password`. Without this it is NAME-auth, which is
                        generated unless it exists.
                      type: string
                      pattern: *dns-name
                maintenance:
                  description: How the database is kept small.
                  type: object
                  default: {}
                  properties:
                    quota:
                      description: The size at which etcd refuses writes. By default a quarter of the volume, up to 8Gi.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^[1-9][0-9]*([.][0-9]+)?[MG]i?$')
                          message: write a size with its unit, such as 512Mi or 2Gi
                    keepHistory:
                      description: How long old revisions are kept. With 0s, for ever.
                      default: 1h
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('0s')
                          message: write a time with its unit, such as 1h
                    defragmentAbove:
                      description: A smaller database is not defragmented.
                      default: 100Mi
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^[1-9][0-9]*([.][0-9]+)?[MG]i?$')
                          message: write a size with its unit, such as 512Mi or 2Gi
                    defragmentWastePercent:
                      description: A database is defragmented when this much of it is free space.
                      type: integer
                      default: 45
                      minimum: 10
                      maximum: 100
                monitoring:
                  description: Every member serves metrics on port 2381.
                  type: object
                  default: {}
                  properties:
                    prometheusOperator: {type: boolean, default: false, description: Adds a PodMonitor and alert rules.}
                    labels:
                      description: For those two, so that a Prometheus selects them.
                      type: object
                      additionalProperties: {type: string}
                healing:
                  description: When the operator steps in.
                  type: object
                  default: {}
                  properties:
                    graceSeconds:
                      description: >-
                        How long a member's node may be not ready, or the member may keep crashing, before it is replaced.
                      type: integer
                      minimum: 0
                      default: 300
                    restoreAutomatically:
                      description: >-
                        Restore the last backup once too few volumes are left for a quorum, and the grace time has passed.
                        Later writes are lost.
                      type: boolean
                      default: false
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
                upgrade:
                  description: How a change of version is carried out.
                  type: object
                  default: {}
                  properties:
                    via:
                      description: The releases to go through, in order, in place of those that the operator would choose.
                      type: array
                      maxItems: 10
                      items:
                        type: string
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: self.matches('^3[.](4[.](1[6-9]|[2-9][0-9])|5[.]([6-9]|[1-9][0-9])|[67][.](0|[1-9][0-9]?))$')
                            message: name a release from 3.4.16, or 3.5.6, to 3.7 with its patch level and no v, such as "3.4.23"
                    repository:
                      description: Where the images of all steps but the last come from, as REPOSITORY:vVERSION.
                      type: string
                      maxLength: 400
                      x-kubernetes-validations:
                        - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:-]*(/[a-z0-9._-]+)*$')
                          message: write a repository without a tag, such as quay.io/coreos/etcd
                    timeoutSeconds:
                      description: How long a member may take to come up before the step is rolled back.
                      type: integer
                      minimum: 1
                      default: 180
                    backup: {type: boolean, default: true, description: Whether each step begins with a backup.}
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
                    What happens to volumes and credentials when the resource is deleted. Retain keeps them, and an
                    EtcdCluster of the same name adopts them.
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
                formed: {type: boolean, description: Whether clients have ever been served.}
                clusterId: {type: string, description: "etcd's ID of the cluster. Once there is one, none is ever founded again."}
                leader: {type: string, description: The member that leads.}
                healthyMembers: {type: integer, description: The voters that answered a linearizable read.}
                version: {type: string, description: The versions that the members report.}
                warnings:
                  description: The known faults of spec.version, and what the operator does about them.
                  type: array
                  items: {type: string}
                reclaimedAt:
                  description: Under NOSPACE, the revision at which each member was compacted and defragmented.
                  type: object
                  additionalProperties: {type: integer, format: int64}
                prometheusObjects: {type: boolean, description: Whether a PodMonitor and a PrometheusRule were made.}
                members:
                  description: Each member.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string, description: Also the name of its pod.}
                      id: {type: string, description: "In hexadecimal, as etcdctl prints it."}
                      role: {type: string, description: "leader, follower, learner or unknown."}
                      version: {type: string, description: The version that it reports.}
                      healthy: {type: boolean, description: Whether it is a voter that is in touch with a quorum.}
                      dbSize: {type: integer, format: int64, description: The bytes of its database.}
                      host: {type: string, description: The Kubernetes node that it runs on.}
                      zone: {type: string, description: "That node's zone, or else its name."}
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
                    revision: {type: integer, format: int64, description: The revision at which the restored cluster began.}
                    keepOldVolumes: {type: boolean, description: Whether the volumes that it replaced stay.}
                volumesGoneSince: {type: string, format: date-time, description: Since when too few are left for a quorum.}
                revisionFloor: {type: integer, format: int64, description: "The highest revision seen, in whole billions."}
                upgrade:
                  description: The last change of version.
                  type: object
                  properties:
                    phase: {type: string, description: "Preparing, BackingUp, Rolling, Finishing, Completed, RollingBack or RolledBack."}
                    from: {type: string, description: The version at which it began.}
                    backup: {type: string, description: The EtcdBackup that was taken before the latest step.}
                    steps:
                      description: Each release on the way.
                      type: array
                      items:
                        type: object
                        properties:
                          version: {type: string}
                          state: {type: string, description: "Done, Pending, or the phase."}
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
