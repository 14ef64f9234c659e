---
# What a RedisCluster and a Redis both have.
$use: store
properties:
  spec:
    x-kubernetes-validations:
      - rule: "!has(self.engine) || self.engine != 'valkey' || self.version != '8.8.0'"
        fieldPath: .version
        message: the default, 8.8.0, is a Redis version; with engine valkey, set a Valkey version, such as 9.1.0
    properties:
      engine:
        description: The server to run. A cluster can switch from Redis 7.2 or older to Valkey, but not back.
        type: string
        default: redis
        enum: [redis, valkey]
      version:
        description: >-
          The version of the engine, 7.0 or newer. Changing it restarts the pods one at a time. It cannot go below the
          major and minor version that a ${primary} has run.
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
        properties:
          enabled: {}  # the field below follows this one
          secretName:
            description: >-
              A Secret with ca.crt, tls.crt and tls.key, valid for both server and client use. By default, the
              operator issues and renews a certificate in Secret NAME-tls.
            type: string
            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
      monitoring:
        description: Metrics and alerts.
        $use: exporter
        properties:
          enabled: {description: "Whether to add a redis_exporter sidecar to each pod, on port 9121."}
      restoreFrom:
        properties:
          acceptOmissions:
            description: >-
              Whether to restore the keys even if the backup also has things that a restore cannot copy, such as
              search indexes and the compaction rules of time series. By default, such a backup is refused, and the
              message names them.
            type: boolean
