title: Books
replicas: 1
image: python:3.11-slim
database:
  image: redis:7.4.7
  size: 1Gi
