---
# A PVC as the destination of backups.
description: Store backups on a PVC. The PVC remains after the cluster is deleted, whatever its deletionPolicy.
type: object
x-kubernetes-validations:
  - rule: "!has(self.claimName) || !(has(self.size) || has(self.storageClassName))"
    message: set either claimName, to use your own PVC, or size and storageClassName
properties:
  size:
    description: >-
      The size of the PVC that the operator creates. By default, it is derived from the cluster's spec.storage.size and
      spec.backup.keep.
    type: string
    maxLength: 32
    x-kubernetes-validations:
      - rule: self.matches('^[0-9]+([.][0-9]+)?[MGTP]i?$') && self.matches('[1-9]')
        message: write a size above zero with its unit, such as 512Mi or 10Gi
  storageClassName: {$use: object-name, description: The StorageClass of the PVC that the operator creates. It is used only when the PVC is created.}
  claimName: {$use: object-name, description: The name of an existing PVC to use instead.}
