# Raise spec.tick to ask for a run. The last task copies it to a label of ConfigMap NAME-done.
# The workloads have no replicas, so that no pod competes for the CPU.
apiVersion: example.com/v1
kind: Portal
metadata:
  name: demo
  labels: {team: platform, cost-centre: "4711", tier: internal}
spec:
  tick: 0
  hostname: portal.example.com
  ingress_type: ingress
  ingress_tls_secret: portal-tls
  ingress_annotations: |
    example.com/body-size: 64m
    example.com/read-timeout: "120"
  web_replicas: 0
  worker_replicas: 0
  database_replicas: 0
  inherited_labels: [team, cost-centre]
  uploads_persistence: true
  web_resources: {limits: {memory: 2Gi}}
  worker_resources: {requests: {cpu: 500m}, limits: {memory: 4Gi}}
  worker_queues: [{name: mail, concurrency: 2}, {name: reports, concurrency: 1, timeout: 3600}, {name: default}]
  features: {search: true, audit_log: true}
  extra_settings:
    - {name: session_minutes, value: 480}
    - {name: time_zone, value: Europe/Oslo}
    - {name: page_size, value: 50}
  extra_env: [{name: REGION, value: north}]
  node_selector: |
    kubernetes.io/os: linux
  tolerations: |
    - {key: dedicated, operator: Equal, value: portal, effect: NoSchedule}
