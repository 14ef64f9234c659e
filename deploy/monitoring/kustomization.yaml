---
# For the Prometheus Operator, and for Grafana's sidecar that loads dashboards from ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rolecall-system
resources: [prometheus.yaml, reader.yaml]
configMapGenerator:
  - name: rolecall-dashboard
    files: [dashboard.json, mysql-dashboard.json]
    options: {disableNameSuffixHash: true, labels: {grafana_dashboard: "1"}}
