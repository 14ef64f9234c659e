---
kind: MySQLCluster
plural: mysqlclusters
category: store
abilities: scale, backup, restore, upgrade, tls, shell, restart, failover
words: {a: a, backup: MySQLBackup, plainFiles: mysqldump, image: "mysql:8.4.2", restoreInto: "a MySQLRestore, or a new MySQLCluster"}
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
  description: >-
    A MySQL primary with semi-synchronous replicas. Clients connect to the Service of the same name, on port 3306, and may read
    from the Service NAME-replicas.
  required: [spec]
  properties:
    spec:
      description: The desired state of the cluster.
      required: [version]
      x-kubernetes-validations:
        - rule: "!has(self.importFrom) || has(oldSelf.importFrom)"
          fieldPath: .importFrom
          message: cannot be added to an existing MySQLCluster, whose data it would replace; create a new MySQLCluster with it
        - rule: "!(has(self.importFrom) && has(self.restoreFrom))"
          fieldPath: .importFrom
          message: set either importFrom or restoreFrom, not both
      properties:
        instances:
          description: >-
            The number of servers: 1, 3 or 5. A commit waits until a majority of them have it. With 1, clients are not served
            while its pod restarts.
          type: integer
          default: 3
          x-kubernetes-validations:
            - rule: self in [1, 3, 5]
              message: write 1, 3 or 5, because a commit needs a majority
        version:
          description: The version of MySQL, such as "8.4.2". Changing it upgrades the replicas first, after a backup.
          x-kubernetes-validations:
            - rule: self.matches('^(8[.]0[.](3[3-9]|[4-9][0-9])|(8[.][1-4]|(9|[1-9][0-9])[.][0-9]+)[.][0-9]+)$')
              message: set a full version from 8.0.33 on, such as "8.4.2"; for any other image tag, set spec.image as well
        image:
          description: >-
            The server's image, in place of mysql:VERSION. It needs bash, coreutils, mysqld, mysql and mysqldump on its PATH,
            and the clone and semi-sync plugins.
        importFrom:
          description: >-
            A MySQL server of the same version, which a new cluster clones and then follows, with TLS. Clients can only read until
            this field is removed, which cuts over.
          type: object
          required: [host, secretName]
          properties:
            host:
              description: Its DNS name or IPv4 address, as the pods see it.
              type: string
              maxLength: 253
              x-kubernetes-validations:
                - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._-]*$')
                  message: write only a name or an IPv4 address, such as old-mysql, and give the port in its own field
                - rule: self != 'localhost' && !self.startsWith('127.')
                  message: this is the pod itself; write the name of the source's Service
            port: {description: Its port., type: integer, default: 3306, minimum: 1, maximum: 65535}
            secretName:
              description: >-
                The Secret with its `password`, or `mysql-root-password`. It may have a `username`, by default root, and a `ca.crt`
                to verify the source with.
              type: string
              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
        upgrade:
          description: How a change of spec.version or spec.image is carried out.
          type: object
          default: {}
          properties:
            backup: {description: Whether a MySQLBackup is taken and proved before the first instance is upgraded., type: boolean, default: true}
        storage:
          properties:
            size: {default: 10Gi}
        resources:
          default:
            requests: {cpu: 250m, memory: 512Mi}
          properties:
            limits: {description: The most that the server container may use. The buffer pool follows the memory limit.}
        config:
          description: >-
            Server settings, by their names in my.cnf. A value is a string, a number or a boolean. Changes are checked first, and
            apply without a restart where the server allows that. Settings that the operator relies on are refused.
        auth:
          description: How root logs in. Give applications a MySQLDatabase instead.
          properties:
            enabled:
              description: Root always has a password.
              default: true
              x-kubernetes-validations:
                - rule: self
                  message: root always has a password; remove the field
            secretName:
              description: >-
                The Secret with root's password, under the key `password`. By default NAME-auth, which is generated if it does
                not exist. To rotate the password, edit the Secret.
            overlapSeconds: {description: For how many seconds the old password keeps working after a rotation., type: integer, default: 600, minimum: 0}
        tls:
          description: TLS for clients and replication.
          properties:
            enabled: {description: "Whether the servers have a certificate that clients can verify, and require TLS. It cannot change.", default: true}
            secretName:
              description: >-
                A Secret with ca.crt, tls.crt and tls.key, valid for both Services. By default, the operator issues and renews a
                certificate in Secret NAME-tls.
              type: string
              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
        restoreFrom:
          x-kubernetes-validations:
            - rule: "!(has(self.backup) && has(self.database))"
              message: remove database, because a MySQLBackup is restored whole
          properties:
            encryption: {}  # the field below follows this one
            database: {$use: dump-database}
        monitoring:
          description: Metrics, alerts and slow statements.
          $use: exporter
          properties:
            enabled: {description: "Whether to add a mysqld_exporter sidecar to each pod, on port 9104."}
            slowStatements:
              description: How many statements status.slowStatements lists. With 0, the operator does not read them.
              type: integer
              default: 5
              minimum: 0
              maximum: 20
        healing:
          description: When the operator replaces a primary or an instance.
          properties:
            failoverSeconds:
              description: >-
                For how many seconds the replicas must have heard nothing from a primary before it is replaced. A primary that
                is known to have stopped is replaced at once.
              type: integer
              default: 6
              minimum: 5
              maximum: 3600
            maxLagSeconds:
              description: A replica that is more than this many seconds behind leaves the Service NAME-replicas.
              type: integer
              default: 30
              minimum: 1
            nodeGraceSeconds:
              description: >-
                For how many seconds a Kubernetes node may be not ready before its instances are replaced on other nodes. An
                instance is replaced only if another is the primary.
              type: integer
              default: 300
              minimum: 0
            keepVolumeSeconds:
              description: For how many seconds the volume of a diverged, damaged or lost instance is kept after it was replaced.
              type: integer
              default: 86400
              minimum: 0
              maximum: 315360000
    status:
      properties:
        formed: {description: "Whether the cluster has ever taken writes. Once true, it never starts empty unasked."}
        version: {description: The versions that the running servers report.}
        dataVersion: {description: The version that the primary runs., type: string}
        primary: {description: The pod that clients are sent to., type: string}
        instances: {description: The number of pods that exist., type: integer}
        readyInstances: {description: "The number of ready pods that are the primary, or in sync with it.", type: integer}
        acknowledgements: {description: For how many replicas a commit waits., type: integer}
        pods:
          description: The cluster's pods.
          type: array
          items:
            type: object
            properties:
              pod: {description: The name of the pod., type: string}
              role: {description: "primary, replica, behind, diverged, cloning, or unknown if the server did not answer.", type: string}
              id: {description: The server's UUID., type: string}
              lagSeconds:
                description: How far a replica was behind at the last run. A lag that passes 5 s, or doubles, starts a run.
                type: integer
                format: int64
              host: {description: The Kubernetes node that the pod runs on., type: string}
              zone: {description: "The zone of that Kubernetes node, or its name if it has no zone.", type: string}
        slowStatements:
          description: The statements with the slowest executions on any server since it started, without their values.
          type: array
          items:
            type: object
            properties:
              text: {description: "The first 300 characters, with a question mark for each value.", type: string}
              milliseconds: {description: "How long its slowest execution took, rounded to one digit.", type: integer, format: int64}
              database: {description: The default database of its connection., type: string}
              digest: {description: Its DIGEST in the performance schema., type: string}
        upgrade:
          description: The state of the latest upgrade.
          type: object
          properties:
            phase: {description: "Blocked, BackingUp, Rolling, Failed, Completed or Undone.", type: string}
            from: {description: The version that it started from., type: string}
            to: {description: The version that it leads to., type: string}
            backup: {description: The MySQLBackup that was taken before it., type: string}
        import:
          description: The state of spec.importFrom.
          type: object
          properties:
            source: {description: The host and port of the source., type: string}
            phase: {description: "Copying, Following, Disconnected, or Completed after the cut-over.", type: string}
            lagSeconds: {description: How far the primary was behind the source at the last run., type: integer, format: int64}
        keptVolumes:
          description: The PVCs of replaced instances.
          type: array
          items:
            type: object
            properties:
              name: {description: The name of the PVC., type: string}
              until: {description: "When it is deleted. Without this, it stays.", type: string, format: date-time}
              reason: {description: Why its instance was replaced., type: string}
        restore:
          properties:
            phase: {description: "Running, Growing, Completed or Failed."}
            keys: {description: The number of rows that were restored.}
