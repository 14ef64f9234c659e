---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdCluster
metadata:
  name: store
spec:
  size: 1
  version: 3.5.30
  deletionPolicy: Delete
---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdBackup
metadata:
  name: first
spec:
  cluster: store
---
apiVersion: rolecall.dev/v1alpha1
kind: EtcdRestore
metadata:
  name: back
spec:
  cluster: store
  backup: first
  force: true
