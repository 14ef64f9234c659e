---
kind: RedisCluster
plural: redisclusters
category: store
abilities: scale, backup, restore, upgrade, tls, shell, restart, failover
words: {a: a, primary: master, backup: RedisBackup, plainFiles: RDB, image: "redis:8.8.0-alpine", restoreInto: "a RedisRestore, or a new RedisCluster"}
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
  $use: redis-server
  description: A sharded Redis or Valkey Cluster. Clients connect to the Service of the same name, on port 6379.
  properties:
    spec:
      description: The desired state of the cluster. No field is required.
      default: {}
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
        tls:
          description: TLS for clients, replication and the cluster bus.
          properties:
            enabled: {description: "Whether to use TLS. It cannot change, because nodes with and without TLS cannot talk to each other.", default: false}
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
