---
# The backup that a restore reads: a store's spec.restoreFrom, and the spec of a restore.
type: object
x-kubernetes-validations:
  - rule: "[has(self.backup), has(self.pvc), has(self.s3)].exists_one(given, given)"
    message: set exactly one of backup, pvc and s3
  - rule: "!(has(self.backup) && has(self.path))"
    message: remove path, because ${a} ${backup} already has its location
properties:
  backup: {$use: object-name, description: "The name of ${a} ${backup} in the same namespace."}
  pvc:
    description: The PVC that holds the backup.
    type: object
    required: [claimName]
    properties:
      claimName: {$use: object-name, description: The name of the PVC.}
  s3: {$use: s3}
  path:
    description: >-
      A path below the S3 prefix or on the PVC. It can be the folder of one backup, a folder of backups from which the
      latest is used, or plain ${plainFiles} files.
    type: string
    maxLength: 512
    x-kubernetes-validations:
      - rule: "!self.matches('(^|/)[.][.]?(/|$)|//|://')"
        message: write a path below the prefix or on the volume, with single slashes and without . or ..
  encryption: {$use: encryption}
