---
kind: Redis
plural: redises
category: store
abilities: scale, backup, restore, upgrade, tls, shell, restart, failover
words: {a: a, primary: primary, backup: RedisBackup, plainFiles: RDB, image: "redis:8.8.0-alpine", restoreInto: "a RedisRestore, or a new Redis"}
scale: {specReplicasPath: .spec.instances, statusReplicasPath: .status.instances}
columns:
  - Ready
  - Available
  - Reason
  - {name: Instances, type: integer, jsonPath: .spec.instances}
  - {name: Primary, type: string, jsonPath: .status.primary}
  - Version
  - Last-Backup
  - Age
  - Message
schema:
  $use: redis-server
  description: >-
    A Redis or Valkey primary with its replicas, without Cluster. Clients connect to the Service of the same name, on port 6379,
    and may read from the Service NAME-replicas.
  properties:
    spec:
      description: The desired state of the store. No field is required.
      default: {}
      x-kubernetes-validations:
        - rule: "!has(self.importFrom) || has(oldSelf.importFrom)"
          fieldPath: .importFrom
          message: cannot be added to an existing Redis, whose data it would replace; create a new Redis with it
        - rule: "!(has(self.importFrom) && has(self.restoreFrom))"
          fieldPath: .importFrom
          message: set either importFrom or restoreFrom, not both
      properties:
        instances:
          description: The number of servers. One is the primary. With 1, clients are not served while its pod restarts.
          type: integer
          default: 2
          minimum: 1
          maximum: 9
        importFrom:
          description: >-
            A Redis or Valkey server without Cluster, which a new store copies and then follows, over plain TCP. Clients can
            only read until this field is removed, which cuts over.
          type: object
          required: [host]
          properties:
            host:
              description: Its DNS name or IP address, as the pods see it.
              type: string
              maxLength: 253
              x-kubernetes-validations:
                - rule: self.matches('^([A-Za-z0-9][A-Za-z0-9._-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)$')
                  message: write only a name or an address, such as old-redis-master, and give the port in its own field
                - rule: self != 'localhost' && self != '::1' && !self.startsWith('127.')
                  message: this is the pod itself; write the name of the source's Service
            port: {description: Its port., type: integer, default: 6379, minimum: 1, maximum: 65535}
            secretName:
              description: >-
                The Secret with its password, under the key `password`, `redis-password` or `valkey-password`, and optionally
                a `username`. Without it, no password is sent.
              type: string
              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
        tls:
          description: TLS for clients and replication.
          properties:
            enabled: {description: "Whether to use TLS. It cannot change, because servers with and without TLS cannot talk to each other.", default: false}
        networkPolicy:
          description: >-
            A NetworkPolicy that lets the store's pods, its backups and the operator reach the servers. It exists only with
            clientsFrom, or while another policy restricts the pods.
          type: object
          default: {}
          properties:
            enabled: {description: Whether to create the NetworkPolicy., type: boolean, default: true}
            clientsFrom:
              description: >-
                Who else may connect, written like `from` in a NetworkPolicy. By default, whoever the namespace's other
                policies admit.
              type: array
              minItems: 1
              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
        healing:
          description: When the operator replaces a primary or a pod.
          properties:
            failoverSeconds:
              description: >-
                For how many seconds the operator and the replicas must have heard nothing from a primary before it is replaced.
                Raise it if single commands take longer. A primary that is known to have stopped is replaced at once.
              type: integer
              default: 8
              minimum: 7
              maximum: 3600
            nodeGraceSeconds:
              description: >-
                For how many seconds a Kubernetes node may be not ready before its pods are replaced on other nodes,
                with new volumes. A pod is replaced only if another pod is the primary.
              type: integer
              default: 300
              minimum: 0
    status:
      properties:
        formed: {description: "Whether the store has ever had a primary. Once true, it never starts empty unasked."}
        version: {description: The versions that the running servers report.}
        dataVersion: {description: The engine and version that the primary runs. Older versions cannot load the data., type: string}
        primary: {description: The pod that clients are sent to., type: string}
        instances: {description: The number of pods that exist., type: integer}
        readyInstances: {description: "The number of ready pods that are the primary, or in sync with it.", type: integer}
        pods:
          description: The store's pods.
          type: array
          items:
            type: object
            properties:
              pod: {description: The name of the pod., type: string}
              role: {description: "primary, replica, behind if it is not in sync, or unknown if the server did not answer.", type: string}
              id: {description: The UID of the pod's PVC., type: string}
              host: {description: The Kubernetes node that the pod runs on., type: string}
              zone: {description: "The zone of that Kubernetes node, or its name if it has no zone.", type: string}
        import:
          description: The state of spec.importFrom.
          type: object
          properties:
            source: {description: The host and port of the source., type: string}
            phase: {description: "Copying, Following, Disconnected, or Completed after the cut-over.", type: string}
            lagBytes: {description: "How many bytes of the source's writes were missing, when that was last measured.", type: integer, format: int64}
            lastContactSeconds: {description: "While disconnected, how many seconds ago the source was last heard.", type: integer, format: int64}
        restore:
          properties:
            phase: {description: "Running, Growing, Completed or Failed."}
