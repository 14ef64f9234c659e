---
apiVersion: rolecall.dev/v1alpha1
kind: MySQLCluster
metadata:
  name: shop
spec:
  version: 8.4.2
  deletionPolicy: Delete
