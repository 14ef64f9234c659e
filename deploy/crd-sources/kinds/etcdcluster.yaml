---
kind: EtcdCluster
plural: etcdclusters
category: store
abilities: scale, backup, restore, upgrade, tls, shell, restart, failover
words: {a: an, backup: EtcdBackup, plainFiles: snapshot, image: "quay.io/coreos/etcd:v3.5.30", restoreInto: "an EtcdRestore, or a new EtcdCluster"}
scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.healthyMembers}
columns:
  - Ready
  - Available
  - Reason
  - {name: Size, type: integer, jsonPath: .spec.size}
  - {name: Healthy, type: integer, jsonPath: .status.healthyMembers}
  - {name: Leader, type: string, priority: 1, jsonPath: .status.leader}
  - Version
  - Last-Backup
  - Age
  - Message
schema:
  description: An etcd cluster. Clients connect to the Service of the same name, on port 2379.
  required: [spec]
  properties:
    spec:
      description: The desired state of the cluster. Only version is required.
      required: [version]
      properties:
        size:
          description: >-
            The number of members, an odd number from 1 to 9. Changing it adds or removes one member at a time.
          type: integer
          default: 3
          minimum: 1
          maximum: 9
          x-kubernetes-validations:
            - rule: self % 2 == 1
              message: use an odd number; an even size tolerates no more failures than the odd size below it
        version:
          description: >-
            The etcd release, such as "3.5.30". Changing it takes a backup and then upgrades the members one at a time.
          x-kubernetes-validations:
            - rule: self.matches('^3[.][4-7][.](0|[1-9][0-9]?)$')
              message: name a release from 3.4 to 3.7 with its patch level and no v, such as "3.5.30"
            - rule: "!self.matches('^3[.](5[.][0-5]|4[.]([0-9]|1[0-5]))$')"
              message: use 3.4.16, 3.5.6 or later; 3.5 could lose data before that, and 3.4 failed its probes when full
        image: {description: "The image to run, in place of gcr.io/etcd-development/etcd:vVERSION. It must have /usr/local/bin/etcd at spec.version."}
        storage:
          properties:
            size: {default: 8Gi}
        resources:
          default:
            requests: {cpu: 100m, memory: 256Mi}
          properties:
            limits: {description: "The most that the server container may use, such as cpu and memory."}
        config:
          description: >-
            Additional etcd flags, by name without the leading dashes. A value is a string, a number or a boolean.
            Changes restart the members one at a time. Flags that the operator manages are refused.
        clusterDomain:
          description: The DNS domain of the Kubernetes cluster. By default, the operator finds it. It cannot change.
          type: string
          maxLength: 100
          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
          x-kubernetes-validations:
            - rule: self == oldSelf
              message: cannot change, because the members know each other by name; undo the change
        tls:
          description: Mutual TLS, for clients and between members.
          x-kubernetes-validations:
            - rule: self.enabled || !has(self.secrets)
              fieldPath: .secrets
              message: remove it, or leave spec.tls.enabled on
          properties:
            enabled: {description: "Whether to use TLS. It cannot change, because it is part of the URLs by which the members know each other.", default: true}
            secrets:
              description: >-
                Your own Secrets, each with ca.crt, tls.crt and tls.key. By default, the operator issues and renews the
                certificates.
              type: object
              required: [server, peer, client]
              properties:
                server:
                  description: >-
                    The Secret with the certificate that members present to clients. It must be valid for both server
                    and client use.
                  type: string
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                peer:
                  description: >-
                    The Secret with the certificate that members present to each other. It must be valid for both server
                    and client use.
                  type: string
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                client:
                  description: >-
                    The Secret with the operator's client certificate. With auth enabled, it must have no common name.
                  type: string
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
            overlap:
              description: >-
                When the operator rotates its own CA, how long it waits after each stage, so that clients can reload
                Secret NAME-client-tls.
              type: string
              default: 24h
              maxLength: 32
              x-kubernetes-validations:
                - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('1s')
                  message: write a time with its unit, such as 24h
        auth:
          description: etcd's authentication, with its own users and roles.
          properties:
            enabled: {description: Whether clients must log in., default: false}
            secretName:
              description: >-
                The Secret with root's password, under the key `password`. By default NAME-auth, which is generated if
                it does not exist. To change the password, edit the Secret.
        maintenance:
          description: The database quota, compaction and defragmentation.
          type: object
          default: {}
          properties:
            quota:
              description: >-
                The database size at which etcd refuses writes. It can be at most half of the volume. By default, a
                quarter of the volume, up to 8Gi.
              type: string
              maxLength: 32
              x-kubernetes-validations:
                - rule: self.matches('^[1-9][0-9]*([.][0-9]+)?[MG]i?$')
                  message: write a size with its unit, such as 512Mi or 2Gi
            keepHistory:
              description: How long etcd keeps old revisions before it compacts them. 0s keeps them forever.
              type: string
              default: 1h
              maxLength: 32
              x-kubernetes-validations:
                - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('0s')
                  message: write a time with its unit, such as 1h
            defragmentAbove:
              description: The smallest database that is defragmented.
              type: string
              default: 100Mi
              maxLength: 32
              x-kubernetes-validations:
                - rule: self.matches('^[1-9][0-9]*([.][0-9]+)?[MG]i?$')
                  message: write a size with its unit, such as 512Mi or 2Gi
            defragmentWastePercent:
              description: The percentage of free space at which a member's database is defragmented.
              type: integer
              default: 45
              minimum: 10
              maximum: 100
        monitoring: {description: Prometheus monitoring. Every member serves metrics on port 2381.}
        healing:
          description: When the operator replaces failed members, or restores the cluster.
          properties:
            graceSeconds:
              description: >-
                For how many seconds a member's node may be not ready, or the member may keep crashing, before it is
                replaced.
              type: integer
              default: 300
              minimum: 0
            restoreAutomatically:
              description: >-
                Whether to restore the latest backup once too few volumes are left for a quorum, and graceSeconds have
                passed. Writes after that backup are lost.
              type: boolean
              default: false
        upgrade:
          description: How a change of spec.version is carried out.
          type: object
          default: {}
          properties:
            via:
              description: >-
                The releases to pass through, in order. By default, the operator stops only at the releases that etcd
                requires.
              type: array
              maxItems: 10
              items:
                type: string
                maxLength: 16
                x-kubernetes-validations:
                  - rule: self.matches('^3[.](4[.](1[6-9]|[2-9][0-9])|5[.]([6-9]|[1-9][0-9])|[67][.](0|[1-9][0-9]?))$')
                    message: >-
                      name a release from 3.4.16, or 3.5.6, to 3.7 with its patch level and no v, such as "3.4.23"
            repository:
              description: >-
                The image repository for the releases before the last one, as REPOSITORY:vVERSION. spec.image applies
                only to the last one.
              type: string
              maxLength: 400
              x-kubernetes-validations:
                - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:-]*(/[a-z0-9._-]+)*$')
                  message: write a repository without a tag, such as quay.io/coreos/etcd
            timeoutSeconds:
              description: For how many seconds a member may be down on the new release before the step is rolled back.
              type: integer
              default: 180
              minimum: 1
            backup: {description: Whether to take a backup before each step of an upgrade., type: boolean, default: true}
    status:
      properties:
        formed: {description: Whether the cluster has ever served clients.}
        clusterId:
          description: >-
            etcd's ID of the cluster, in hexadecimal. Once there is one, the operator never bootstraps an empty cluster
            in its place.
          type: string
        leader: {description: The name of the leader., type: string}
        healthyMembers: {description: The number of voters that answered a linearizable read., type: integer}
        version: {description: "The etcd versions that the members report, separated by commas."}
        warnings:
          description: The known issues of the etcd release in spec.version, and what the operator does about them.
          type: array
          items: {type: string}
        reclaimedAt:
          description: During a NOSPACE alarm, the revision at which each member was last compacted and defragmented.
          type: object
          additionalProperties: {type: integer, format: int64}
        members:
          description: The members of the cluster.
          type: array
          items:
            type: object
            properties:
              name: {description: The name of the member and of its pod., type: string}
              id: {description: "The member's ID in hexadecimal, as etcdctl prints it.", type: string}
              role: {description: "leader, follower, learner or unknown.", type: string}
              version: {description: The etcd version that the member reports., type: string}
              healthy: {description: "Whether the member is a voter that answered a linearizable read, which needs a quorum.", type: boolean}
              dbSize:
                description: The size of the member's database in bytes, as of the last run. Growth by a quarter starts a run.
                type: integer
                format: int64
              host: {description: The Kubernetes node that the pod runs on., type: string}
              zone: {description: "The zone of that Kubernetes node, or its name if it has no zone.", type: string}
        restore:
          properties:
            phase: {description: "Running, Growing (the data is restored, and members are being added), Completed or Failed."}
            revision: {description: The etcd revision at which the restored cluster started., type: integer, format: int64}
        volumesGoneSince: {description: Since when too few volumes have been left for a quorum., type: string, format: date-time}
        revisionFloor:
          description: >-
            The highest etcd revision seen, rounded down to a multiple of one billion. A restore starts above it, if the
            etcd release can raise the revision.
          type: integer
          format: int64
        upgrade:
          description: The state of the latest upgrade.
          type: object
          properties:
            phase: {description: "Preparing, BackingUp, Rolling, Finishing, Completed, RollingBack or RolledBack.", type: string}
            from: {description: The release that the upgrade started from., type: string}
            backup: {description: The EtcdBackup that was taken before the latest step., type: string}
            steps:
              description: The releases that the upgrade passes through, in order.
              type: array
              items:
                type: object
                properties:
                  version: {description: The etcd release., type: string}
                  state: {description: "Done, Pending, or the upgrade's phase for the current step.", type: string}
