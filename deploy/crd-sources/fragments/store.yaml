---
# What every store has. A kind's file adds the descriptions and defaults that are missing here.
$use: resource
x-kubernetes-validations:
  - rule: size(self.metadata.name) <= 40
    message: shorten metadata.name to 40 characters, because the names and labels of pods are made from it
  - rule: self.metadata.name.matches('^[a-z][a-z0-9-]*$')
    message: start metadata.name with a letter and use no dots, because it becomes the name of a Service
properties:
  spec:
    x-kubernetes-validations:
      - rule: "!has(self.restoreFrom) || has(oldSelf.restoreFrom)"
        fieldPath: .restoreFrom
        message: cannot be added to an existing cluster; create ${restoreInto} with it
    properties:
      version: {type: string, maxLength: 16}
      image:
        type: string
        maxLength: 512
        x-kubernetes-validations:
          - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._:/@-]*$')
            message: write an image reference, such as ${image}, or remove the field
      storage:
        description: The data volume of each pod.
        type: object
        default: {}
        x-kubernetes-validations:
          - rule: >-
              has(self.storageClassName) ? has(oldSelf.storageClassName) && self.storageClassName ==
              oldSelf.storageClassName : !has(oldSelf.storageClassName)
            fieldPath: .storageClassName
            message: cannot change; undo the change
          - rule: >-
              !has(self.maxSize) || type(self.maxSize) != string || type(self.size) != string ||
              !isQuantity(self.maxSize) || !isQuantity(self.size) || !quantity(self.maxSize).isLessThan(quantity(self.size))
            fieldPath: .maxSize
            message: is below spec.storage.size; raise it, or remove it
        properties:
          size:
            description: >-
              The size of each volume, such as 10Gi. Raising it expands the volumes if their StorageClass allows that.
              They never shrink.
            x-kubernetes-int-or-string: true
            maxLength: 32
            x-kubernetes-validations:
              - rule: type(self) == string && self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
                message: write a size above zero with its unit, such as 512Mi or 10Gi
          maxSize:
            description: >-
              With this, the operator expands the volumes before they fill, up to this size each. It does not edit the
              spec. The StorageClass must allow expansion.
            x-kubernetes-int-or-string: true
            maxLength: 32
            x-kubernetes-validations:
              - rule: type(self) == string && self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
                message: write a size above zero with its unit, such as 100Gi
          storageClassName:
            description: The StorageClass of the volumes. By default, the default StorageClass. It cannot change.
            type: string
            maxLength: 253
            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
      resources:
        description: The requests and limits of the server container.
        type: object
        properties:
          requests:
            description: The resources that the server container is guaranteed, such as cpu and memory.
            type: object
            additionalProperties: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?$'}
          limits:
            type: object
            additionalProperties: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?$'}
      config:
        type: object
        additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
      tls:
        type: object
        default: {}
        properties:
          enabled:
            type: boolean
            x-kubernetes-validations:
              - rule: self == oldSelf
                message: cannot change on a running cluster; undo the change, or create another ${kind}
          duration:
            description: >-
              The lifetime of a certificate that the operator issues. It is renewed after two thirds of that time.
            type: string
            default: 2160h
            maxLength: 32
            x-kubernetes-validations:
              - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                message: write a minute or more with its unit, such as 2160h
      auth:
        type: object
        default: {}
        properties:
          enabled: {type: boolean}
          secretName: {type: string, pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"}
      monitoring:
        type: object
        default: {}
        properties:
          prometheusOperator:
            description: >-
              Whether to create a PodMonitor and a PrometheusRule with alerts. This needs the Prometheus Operator's
              CRDs.
            type: boolean
            default: false
          labels:
            description: Labels to add to the PodMonitor and the PrometheusRule, so that your Prometheus selects them.
            type: object
            additionalProperties: {type: string}
      healing:
        type: object
        default: {}
      inheritedMetadata: {$use: inherited-metadata}
      podTemplate:
        description: >-
          Overrides that are merged into the pod template. Containers, env and volumes merge by name, mounts by path and
          ports by number. Lists that Kubernetes does not merge are replaced. The server's container is named `server`.
        type: object
        properties:
          metadata:
            description: Labels and annotations to add to each pod.
            type: object
            properties:
              labels:
                description: Labels to add to each pod.
                type: object
                additionalProperties: {type: string}
              annotations:
                description: Annotations to add to each pod.
                type: object
                additionalProperties: {type: string}
          spec: {description: Any fields of a Kubernetes PodSpec., type: object, x-kubernetes-preserve-unknown-fields: true}
      backup:
        description: >-
          Where backups are stored, and when they are taken. Without interval or schedule, a backup is taken only when
          you create ${a} ${backup}.
        type: object
        x-kubernetes-validations:
          - rule: "!(has(self.interval) && has(self.schedule))"
            message: set either interval or schedule, not both
          - rule: "!(has(self.pvc) && has(self.s3))"
            message: set either pvc or s3, not both
        properties:
          interval:
            description: The time from one backup to the next, such as 300s or 6h.
            type: string
            maxLength: 32
            x-kubernetes-validations:
              - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('5s')
                message: write 5s or more with its unit, such as 300s or 24h
          schedule:
            description: When to take backups, in cron format, such as "30 2 * * *" or "@daily".
            type: string
            maxLength: 128
            x-kubernetes-validations:
              - rule: self.matches('^(@(hourly|daily|weekly|monthly)|[^ ]+( +[^ ]+){4})$')
                message: write the five fields of cron, such as "30 2 * * *", or @hourly, @daily, @weekly or @monthly
          timeZone: {description: "The time zone of the schedule, such as Europe/Paris. By default UTC.", type: string, maxLength: 64}
          keep: {description: How many scheduled backups to keep., type: integer, default: 7, minimum: 1, maximum: 1000}
          pvc: {$use: backup-pvc}
          s3: {$use: s3}
          encryption: {$use: encryption}
          prove: {description: Whether to test each backup on a scratch server before it is published., type: boolean, default: false}
          timeoutSeconds: {description: A backup that takes longer than this many seconds fails., type: integer, default: 3600, minimum: 1}
          podTemplate:
            description: >-
              Overrides that are merged into the pod of every backup and restore Job. The main container is named `job`.
            type: object
            x-kubernetes-preserve-unknown-fields: true
      restoreFrom:
        $use: backup-source
        description: >-
          The backup that a new cluster is restored from. It cannot be added later, and is refused if the cluster's PVCs
          already hold other data.
      maintenanceWindow:
        description: >-
          When pods may be restarted for a planned change. By default, at any time. Healing never waits for the window.
        type: object
        required: [schedule, duration]
        properties:
          schedule:
            description: When the window opens, in cron format, such as "0 2 * * sat".
            type: string
            maxLength: 128
            x-kubernetes-validations:
              - rule: self.matches('^(@(hourly|daily|weekly|monthly)|[^ ]+( +[^ ]+){4})$')
                message: write the five fields of cron, such as "0 2 * * sat"
          duration:
            description: How long the window stays open, such as 2h.
            type: string
            maxLength: 32
            x-kubernetes-validations:
              - rule: self.matches('^([0-9]+[hms])+$') && duration(self) >= duration('60s')
                message: write a minute or more with its unit, such as 2h
          timeZone: {description: "The time zone of the schedule, such as Europe/Paris. By default UTC.", type: string, maxLength: 64}
      deletionPolicy:
        description: >-
          What happens to the PVCs and Secrets when the ${kind} is deleted. Retain keeps them, and a new ${kind} of the
          same name adopts them. Delete deletes them.
        type: string
        default: Retain
        enum: [Retain, Delete]
  status:
    properties:
      settled:
        description: >-
          The fields of the spec that trigger hooks, as they were when the cluster was last Ready. Hooks run when the
          spec differs from this.
        type: object
        x-kubernetes-preserve-unknown-fields: true
      hooksResume:
        description: >-
          The Unix time until which hooks are paused, because one of them ended a run early. 0 means until the next run.
        type: integer
        format: int64
      stalledHook:
        description: >-
          With an after_stalled hook: when the cluster last became Stalled (`since`), and the calls of the hook that have not
          passed yet (`due`).
        type: object
        x-kubernetes-preserve-unknown-fields: true
      lastSeen:
        description: >-
          The last known leaders and members, while the rest of the status lacks some. A later run compares with this to find
          a failover, a replacement or a removal.
        type: object
        x-kubernetes-preserve-unknown-fields: true
      begun:
        description: >-
          The operations in progress whose before hook has succeeded, each with the spec values that it is heading for.
        type: object
        x-kubernetes-preserve-unknown-fields: true
      binding:
        description: Where clients find the address and the login, as the Service Binding specification asks.
        type: object
        properties:
          name: {description: "The Secret NAME-connection, once it exists.", type: string}
      commands:
        description: How `rolecall shell`, `restart`, `failover`, `backup` and `restore` work with this store.
        type: object
        x-kubernetes-preserve-unknown-fields: true
      requests:
        description: The answers to the annotations rolecall.dev/restart and rolecall.dev/failover.
        type: object
        properties:
          restart: {$use: request, description: The answer to rolecall.dev/restart.}
          failover: {$use: request, description: The answer to rolecall.dev/failover.}
      formed: {type: boolean}
      version: {type: string}
      volumeSize: {description: "With spec.storage.maxSize, the size that the operator asks for each volume to have.", type: string}
      prometheusObjects: {description: Whether the operator has created a PodMonitor and a PrometheusRule., type: boolean}
      backup:
        description: The state of the backup schedule, and the latest successful backup.
        type: object
        properties:
          since: {description: When the schedule was first set., type: string, format: date-time}
          lastDue: {description: When the last scheduled backup was due., type: string, format: date-time}
          next: {description: When the next scheduled backup is due., type: string, format: date-time}
          lastGood: {description: "The name of the latest successful ${backup}.", type: string}
          lastGoodTime: {description: The time of the latest successful backup., type: string, format: date-time}
      restore:
        description: The state of the latest restore.
        type: object
        properties:
          id: {description: The ID of the restore request., type: string}
          phase: {type: string}
          message: {description: "What the restore is doing, or why it failed.", type: string}
          location: {description: The location of the restored backup., type: string}
          keys: {description: The number of keys that were restored., type: integer, format: int64}
          keepOldVolumes: {description: Whether the PVCs that the restore replaced are kept., type: boolean}
      conditions: {description: "The conditions Ready, Available, BackupHealthy, Reconciling and Stalled."}
