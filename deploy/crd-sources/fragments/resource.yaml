---
# What every kind has.
type: object
properties:
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  spec: {type: object}
  status:
    description: The state that the last run observed.
    type: object
    default: {observedGeneration: -1}
    properties:
      observedGeneration: {description: The generation that this status describes., type: integer, format: int64}
      conditions:
        description: The conditions Ready, Reconciling and Stalled.
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [type]
        items:
          type: object
          required: [type, status]
          properties:
            type: {description: The name of the condition., type: string}
            status:
              description: Whether the condition holds.
              type: string
              enum: ["True", "False", Unknown]
            reason: {description: "Why, as one CamelCase word.", type: string}
            message: {description: "The details, and what to do.", type: string}
            lastTransitionTime: {description: When the condition's status last changed., type: string, format: date-time}
            observedGeneration: {description: The generation that the condition describes., type: integer, format: int64}
