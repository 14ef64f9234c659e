---
apiVersion: rolecall.dev/v1alpha1
kind: MySQLDatabase
metadata:
  name: web-shop
spec:
  cluster: db
---
apiVersion: rolecall.dev/v1alpha1
kind: MySQLCluster
metadata:
  name: db
spec:
  version: 8.4.2
  instances: 1
  resources: {requests: {cpu: 10m}}
  deletionPolicy: Delete
