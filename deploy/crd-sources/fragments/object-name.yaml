---
# The name of a Kubernetes object.
type: string
maxLength: 253
pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
