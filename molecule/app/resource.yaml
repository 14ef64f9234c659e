---
apiVersion: rolecall.dev/v1alpha1
kind: App
metadata:
  name: web
spec:
  image: nginx:1.30.0
  replicas: 2
  port: 80
