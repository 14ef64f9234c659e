---
# spec.monitoring of a store whose metrics come from a sidecar.
x-kubernetes-validations:
  - rule: "!has(self.prometheusOperator) || !self.prometheusOperator || self.enabled"
    fieldPath: .prometheusOperator
    message: set spec.monitoring.enabled too
properties:
  enabled: {type: boolean, default: false}
  image: {description: "The exporter's image, in place of the default.", type: string, pattern: ^\S+$}
