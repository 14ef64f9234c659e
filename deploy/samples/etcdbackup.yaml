---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdBackup
metadata:
  name: by-hand
spec:
  cluster: store
