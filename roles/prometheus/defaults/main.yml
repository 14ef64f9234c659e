---
prometheus_repository: prom/prometheus
