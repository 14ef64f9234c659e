---
- group: examples.rolecall.dev
  version: v1alpha1
  kind: BookStore
  chart: charts/bookstore
  confined: true
  overrideValues:
    database.image: redis:7.4.7  # whatever a resource says
