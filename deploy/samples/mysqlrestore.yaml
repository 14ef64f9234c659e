---
apiVersion: rolecall.dev/v1alpha1
kind: MySQLRestore
metadata:
  name: recovery
spec:
  cluster: shop
  backup: by-hand
  # To restore over a cluster that still serves, add `force: true`.
