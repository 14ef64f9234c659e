---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdBackup
metadata:
  name: first
spec:
  cluster: store
