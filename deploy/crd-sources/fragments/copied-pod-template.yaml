---
# A pod template that a backup volume has from its store. The role adds to the tolerations, so their type is checked here.
type: object
x-kubernetes-preserve-unknown-fields: true
properties:
  spec:
    description: Fields of the pod.
    type: object
    nullable: true
    x-kubernetes-preserve-unknown-fields: true
    properties:
      tolerations:
        description: The taints that the pod tolerates.
        type: array
        nullable: true
        items: {type: object, x-kubernetes-preserve-unknown-fields: true}
