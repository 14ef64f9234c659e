---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisclusters.rolecall.dev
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
            - rule: >-
                !has(oldSelf.status) || !has(oldSelf.status.formed) || !oldSelf.status.formed
                || (self.spec.version == oldSelf.spec.version && self.spec.engine == oldSelf.spec.engine)
              message: >-
                spec.version and spec.engine cannot change once the cluster has formed: put them back, or create
                another RedisCluster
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
              properties:
                shards:
                  description: How many masters share the 16,384 slots. Cannot change.
                  type: integer
                  default: 3
                  maximum: 100
                  x-kubernetes-validations:
                    - rule: self >= 3
                      message: use 3 or more, because a failover needs the votes of a majority of masters
                    - rule: self == oldSelf
                      message: cannot change, because slots are not moved; put it back, or create another RedisCluster
                replicasPerShard:
                  description: How many replicas follow each master. Can grow but not shrink.
                  type: integer
                  default: 1
                  minimum: 0
                  maximum: 5
                  x-kubernetes-validations:
                    - rule: self >= oldSelf
                      message: cannot shrink, because the pod that would go may be a master; put it back
                engine:
                  description: The server to run. Cannot change once the cluster has formed.
                  type: string
                  enum: [redis, valkey]
                  default: redis
                version:
                  description: The engine's release, 7.0 or newer. Cannot change once the cluster has formed.
                  type: string
                  default: 8.8.0
                  maxLength: 16
                  x-kubernetes-validations:
                    - rule: self.matches('^([7-9]|[1-9][0-9])[.][0-9]+([.][0-9]+)?$')
                      message: name a release from 7.0 on, such as "8.8.0"; for any other tag set spec.image as well
                image:
                  description: >-
                    Replaces redis:VERSION or valkey/valkey:VERSION. It needs sh, cat, and the engine's server and CLI
                    on its PATH.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:/@-]*$')
                      message: write an image reference, such as redis:8.8.0-alpine, or remove the field
                storage:
                  description: The volume of each pod. Cannot change.
                  type: object
                  default: {}
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: cannot change; put it back, and expand the volume claims themselves if you need room
                  properties:
                    size:
                      description: The size of each volume.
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
                        Whether clients need the password in Secret NAME-auth, key `password`. It is generated unless
                        that Secret exists.
                      type: boolean
                      default: true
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
                conditions:
                  description: Ready, Available, Reconciling and Stalled.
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
