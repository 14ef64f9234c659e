---
apiVersion: rolecall.dev/v1alpha1
kind: MySQLBackup
metadata:
  name: by-hand
spec:
  cluster: shop
