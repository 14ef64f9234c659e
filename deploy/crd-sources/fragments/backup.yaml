---
# What every kind of backup has.
$use: resource
required: [spec]
properties:
  spec:
    description: What to back up, and where to. Fields that are left out are taken from the cluster's spec.backup.
    required: [cluster]
    x-kubernetes-validations:
      - rule: "!(has(self.pvc) && has(self.s3))"
        message: set either pvc or s3, not both
    properties:
      cluster:
        description: The name of the ${store} to back up, in the same namespace. It cannot change.
        type: string
        maxLength: 40
        pattern: ^[a-z][a-z0-9-]*$
        x-kubernetes-validations:
          - rule: self == oldSelf
            message: cannot change; create another ${kind}
      pvc: {$use: backup-pvc}
      s3: {$use: s3}
      encryption: {$use: encryption}
      prove: {description: Whether to test the backup by loading it into a scratch server before it is published., type: boolean}
      inheritedMetadata: {$use: inherited-metadata}
      deletionPolicy:
        description: >-
          What happens to the backup's files when this object is deleted. Retain keeps them, and Delete deletes them.
        type: string
        default: Retain
        enum: [Retain, Delete]
  status:
    properties:
      phase: {description: "Pending, Running, Completed or Failed. Completed and Failed are final. Ready says whether the data still exists.", type: string}
      failure: {description: Why the backup failed., type: string}
      hookPending: {description: True until the after_backup hook has succeeded., type: boolean}
      time: {description: The backup has every write that was acknowledged before this time., type: string, format: date-time}
      size: {description: "The stored size of the backup, in bytes.", type: integer, format: int64}
      checksum: {description: "The SHA-256 of the file. For several files, the SHA-256 of what sha256sum prints for them.", type: string}
      engine: {type: string}
      version: {description: The version of the server that wrote the backup., type: string}
      location: {description: The URL of the folder that holds the backup's files and manifest., type: string}
      source:
        description: The backup's location, in the form that a cluster's spec.restoreFrom takes.
        type: object
        x-kubernetes-preserve-unknown-fields: true
      proven: {description: Whether a scratch server has loaded the backup successfully., type: boolean}
      keys: {type: integer, format: int64}
      keptSince: {description: The time of the oldest scheduled backup that this backup's pruning kept., type: string, format: date-time}
      spared:
        description: >-
          The times of backups older than keptSince that pruning also kept, because a restore needs them, they are
          locked, or they hold other data. A series of backups is written as FIRST/LAST.
        type: array
        items: {type: string}
      pruneNote: {description: "What pruning could not delete: backups under S3 Object Lock, and old versions in a bucket with versioning.", type: string}
      pruneError: {description: Why older backups could not be pruned., type: string}
