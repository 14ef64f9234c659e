---
resource: ../molecule/prometheus/resource.yaml
edits:
  - name: reload
    spec: {scrapeInterval: 15s, externalLabels: {site: one}}
  - name: restart
    spec: {retention: 3d, externalLabels: null}
  - name: add a rule
    apply:
      apiVersion: monitoring.coreos.com/v1
      kind: PrometheusRule
      metadata: {name: down}
      spec: {groups: [{name: down, rules: [{alert: Down, expr: up == 0}]}]}
bad:
  - name: an image that does not exist
    spec: {image: "prom/prometheus:absent"}
mask:
  - _[0-9a-f]{6}(?=\.yaml)  # a hash of the namespace and the name
spare:
  - StatefulSet:spec.replicas  # the operator restores it, but the extra pod's PVC stays, like every PVC
