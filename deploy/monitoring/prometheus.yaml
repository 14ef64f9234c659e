---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: rolecall}
spec:
  jobLabel: app.kubernetes.io/name
  selector: {matchLabels: {app.kubernetes.io/name: rolecall}}
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      tlsConfig: {insecureSkipVerify: true}  # each pod signs its own certificate
      authorization: {credentials: {name: rolecall-metrics-token, key: token}}
---
# The account whose token the PodMonitor sends. It may only get /metrics.
apiVersion: v1
kind: ServiceAccount
metadata: {name: rolecall-metrics}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: rolecall-metrics-token
  annotations: {kubernetes.io/service-account.name: rolecall-metrics}
type: kubernetes.io/service-account-token
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: rolecall}
spec:
  groups:
    - name: rolecall
      rules:
        - alert: RolecallNoLeader
          expr: max by (namespace, name) (leader_election_master_status{job="rolecall"}) == 0 or absent(up{job="rolecall"} == 1)
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "No rolecall operator is active. Stores still serve, but are not healed or backed up. Check its pods and logs."}
        - alert: RolecallResourceStalled
          expr: rolecall_resource_stalled == 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.resource_name }} is stalled. Its Ready condition says what to do."
        - alert: RolecallRunsFail
          expr: >-
            sum by (kind) (rate(rolecall_runs_total{result=~"failed|error"}[10m]))
            / sum by (kind) (rate(rolecall_runs_total[10m])) > 0.25
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "Over a quarter of the runs for {{ $labels.kind }} fail. Check the operator's log."}
        - alert: RolecallQueueIsSlow
          expr: histogram_quantile(0.9, sum by (le) (rate(rolecall_queue_wait_seconds_bucket{lane="change"}[10m]))) > 30
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "Changes wait over 30 s for a run. Raise --max-concurrent-reconciles, or split the resources among operators."}
