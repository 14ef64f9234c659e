---
apiVersion: examples.rolecall.dev/v1alpha1
kind: BookStore
metadata:
  name: books
spec:
  title: The corner shop
