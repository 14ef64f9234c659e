---
kind: RedisCluster
plural: redisclusters
category: store
abilities: scale, backup, restore, upgrade, tls, shell, restart, failover
words: {a: a, backup: RedisBackup, plainFiles: RDB, image: "redis:8.8.0-alpine", restoreInto: "a RedisRestore, or a new RedisCluster"}
scale: {specReplicasPath: .spec.shards, statusReplicasPath: .status.currentShards, labelSelectorPath: .status.selector}
columns:
  - Ready
  - Available
  - Reason
  - {name: Shards, type: integer, jsonPath: .status.desiredShards}
  - {name: Ready-Shards, type: integer, jsonPath: .status.readyShards}
  - Version
  - Last-Backup
  - Age
  - Message
schema:
  description: A sharded Redis or Valkey Cluster. Clients connect to the Service of the same name, on port 6379.
  properties:
    spec:
      description: The desired state of the cluster. No field is required.
      default: {}
      x-kubernetes-validations:
        - rule: "!has(self.engine) || self.engine != 'valkey' || self.version != '8.8.0'"
          fieldPath: .version
          message: the default, 8.8.0, is a Redis version; with engine valkey, set a Valkey version, such as 9.1.0
      properties:
        shards:
          description: >-
            The number of shards, at least 3. Each has one master, and they share the 16,384 hash slots. Changing it
            moves slots while clients are served. `kubectl scale` sets it. With autoscaling, it is the number to start
            from, and each edit starts from the new value.
          type: integer
          default: 3
          maximum: 100
          x-kubernetes-validations:
            - rule: self >= 3
              message: use 3 or more, because a failover needs the votes of a majority of masters; give an autoscaler a minimum of 3
        autoscaling:
          description: >-
            With this, the operator adds and removes shards by the memory that the masters use. It does not edit the
            spec. The servers need a memory limit, and must not evict keys. Without it, the cluster has spec.shards.
          type: object
          required: [maxShards]
          x-kubernetes-validations:
            - rule: "!has(self.maxShards) || self.minShards <= self.maxShards"
              fieldPath: .maxShards
              message: is below minShards; raise it
          properties:
            minShards: {description: The fewest shards., type: integer, default: 3, minimum: 3, maximum: 100}
            maxShards: {description: The most shards., type: integer, minimum: 3, maximum: 100}
            memoryPercent:
              description: >-
                Shards are added when a master uses this share of maxmemory. One is removed when all stay below half of
                it.
              type: integer
              default: 75
              minimum: 20
              maximum: 85
            cooldown:
              description: The least time from the end of one change of the number of shards to the next automatic one.
              type: string
              default: 5m
              maxLength: 32
              x-kubernetes-validations:
                - rule: self.matches('^([0-9]{1,6}[hms])+$')
                  message: write a time with its unit, such as 5m
            scaleInAfter:
              description: For how long memory use must stay low before a shard is removed.
              type: string
              default: 1h
              maxLength: 32
              x-kubernetes-validations:
                - rule: self.matches('^([0-9]{1,6}[hms])+$')
                  message: write a time with its unit, such as 1h
        replicasPerShard:
          description: The number of replicas of each master. With 0, a shard is down whenever its pod restarts.
          type: integer
          default: 1
          minimum: 0
          maximum: 5
        engine:
          description: The server to run. A cluster can switch from Redis 7.2 or older to Valkey, but not back.
          type: string
          default: redis
          enum: [redis, valkey]
        version:
          description: >-
            The version of the engine, 7.0 or newer. Changing it restarts the pods one at a time. It cannot go below the
            major and minor version that a master has run.
          default: 8.8.0
          x-kubernetes-validations:
            - rule: self.matches('^([7-9]|[1-9][0-9])[.][0-9]+([.][0-9]+)?$')
              message: set a version from 7.0 on, such as "8.8.0"; for any other image tag, set spec.image as well
        image:
          description: >-
            The server's image, in place of redis:VERSION or valkey/valkey:VERSION. It needs sh, coreutils, and the
            engine's server and CLI on its PATH.
        storage:
          properties:
            size: {default: 1Gi}
        resources:
          default:
            requests: {cpu: 100m, memory: 128Mi}
          properties:
            limits: {description: "The most that the server container may use. Unless spec.config sets maxmemory, that is half of the memory limit."}
        config:
          description: >-
            Server settings, by their names in redis.conf. A value is a string, a number or a boolean. Changes apply
            without a restart where the server allows that. Settings that the operator relies on are refused.
        auth:
          description: How clients log in.
          properties:
            enabled: {description: Whether the default user needs a password., default: true}
            secretName:
              description: >-
                The Secret with the default user's password, under the key `password`. By default NAME-auth, which is
                generated if it does not exist. To rotate the password, edit the Secret.
            overlapSeconds: {description: For how many seconds the old password keeps working after a rotation., type: integer, default: 600, minimum: 0}
            users:
              description: Additional ACL users.
              type: array
              maxItems: 64
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [name]
              items:
                type: object
                required: [name, secretName, rules]
                properties:
                  name:
                    description: The user name.
                    type: string
                    maxLength: 64
                    pattern: ^[A-Za-z0-9][A-Za-z0-9_.@-]*$
                    x-kubernetes-validations:
                      - rule: self != 'default' && !self.startsWith('rolecall-')
                        message: the names default and rolecall-* are reserved; choose another name
                  secretName:
                    description: The Secret with the user's password, under the key `password`.
                    type: string
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  rules:
                    description: The user's permissions, as in an ACL file, such as `~shop:* +@read`.
                    type: string
                    maxLength: 4096
                    x-kubernetes-validations:
                      - rule: self.matches('^[ !#-&(-~]+$')
                        message: write one line of ACL rules in ASCII, without quotes
        tls:
          description: TLS for clients, replication and the cluster bus.
          properties:
            enabled: {description: "Whether to use TLS. It cannot change, because nodes with and without TLS cannot talk to each other.", default: false}
            secretName:
              description: >-
                A Secret with ca.crt, tls.crt and tls.key, valid for both server and client use. By default, the
                operator issues and renews a certificate in Secret NAME-tls.
              type: string
              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
        networkPolicy:
          description: >-
            A NetworkPolicy that lets only the cluster's own pods reach the cluster bus port, which has no password.
          type: object
          default: {}
          properties:
            enabled: {description: Whether to create the NetworkPolicy., type: boolean, default: true}
            clientsFrom:
              description: >-
                Who may reach the other ports, written like `from` in a NetworkPolicy. By default, whoever the
                namespace's other policies admit.
              type: array
              minItems: 1
              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
        externalAccess:
          description: >-
            Access from outside Kubernetes. Each pod gets a LoadBalancer Service, and all clients are redirected to
            those addresses.
          type: object
          default: {}
          properties:
            enabled: {description: Whether to create the LoadBalancer Services., type: boolean, default: false}
            annotations:
              description: Annotations to add to each LoadBalancer Service.
              type: object
              additionalProperties: {type: string}
        monitoring:
          description: Metrics and alerts.
          x-kubernetes-validations:
            - rule: "!has(self.prometheusOperator) || !self.prometheusOperator || self.enabled"
              fieldPath: .prometheusOperator
              message: set spec.monitoring.enabled too
          properties:
            enabled: {description: "Whether to add a redis_exporter sidecar to each pod, on port 9121.", type: boolean, default: false}
            image: {description: "The exporter's image, in place of the default.", type: string, pattern: ^\S+$}
        healing:
          description: When the operator replaces failed pods.
          properties:
            nodeGraceSeconds:
              description: >-
                For how many seconds a Kubernetes node may be not ready before its pods are replaced on other nodes,
                with new volumes. A pod is replaced only if another pod of its shard is the master.
              type: integer
              default: 300
              minimum: 0
        restoreFrom:
          properties:
            acceptOmissions:
              description: >-
                Whether to restore the keys even if the backup also has things that a restore cannot copy, such as
                search indexes and the compaction rules of time series. By default, such a backup is refused, and the
                message names them.
              type: boolean
    status:
      properties:
        formed: {description: "Whether all slots have ever had an owner. Once true, slots are never assigned again as for a new cluster."}
        version: {description: The versions that the running servers report.}
        dataVersion: {description: The newest engine and version that a master runs. Older versions cannot load the data., type: string}
        slotsToMove: {description: "During resharding, the number of slots left to move.", type: integer}
        desiredShards: {description: "The number of shards that the cluster should have: spec.shards, or what autoscaling has chosen.", type: integer}
        currentShards: {description: "The number of shards that exist, with those that are being added or removed.", type: integer}
        selector: {description: "A label selector for one pod of each shard, its master. A HorizontalPodAutoscaler reads their metrics.", type: string}
        readyShards: {description: "The number of shards whose pods are all ready, with one master that the others replicate from.", type: integer}
        shards:
          description: The slots and pods of each shard, as its own servers report them.
          type: array
          items:
            type: object
            properties:
              name: {description: The name of the shard's StatefulSet., type: string}
              slots: {description: "The shard's slot ranges, such as 0-5460.", type: string}
              slotCount: {description: The number of slots that the shard owns., type: integer}
              nodes:
                description: The shard's pods.
                type: array
                items:
                  type: object
                  properties:
                    pod: {description: The name of the pod., type: string}
                    role: {description: "master, replica, or unknown if the server did not answer.", type: string}
                    id: {description: The server's Redis Cluster node ID., type: string}
                    host: {description: The Kubernetes node that the pod runs on., type: string}
                    zone: {description: "The zone of that Kubernetes node, or its name if it has no zone.", type: string}
                    address: {description: "The address of the pod's load balancer, with externalAccess.", type: string}
        restore:
          properties:
            phase: {description: "Running, Growing, Completed or Failed."}
