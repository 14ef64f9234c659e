---
apiVersion: v1
kind: Namespace
metadata:
  name: rolecall-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    rolecall.dev/keep: "true"  # protects it from deletion, because it may hold stores; see crds/guard/policy.yaml
