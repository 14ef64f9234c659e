---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rolecall
  namespace: rolecall-system
  labels: &labels {app.kubernetes.io/name: rolecall}
spec:
  replicas: 2
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      serviceAccountName: rolecall
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: *labels}}
      containers:
        - name: operator
          image: localhost/rolecall:latest
          command: [/tini, --, rolecall, run]
          # The default number of concurrent runs is the node's CPU count, which could exceed the memory limit below.
          args: [--leader-elect, --log-format=json, --max-concurrent-reconciles=4, "--overlay=configmap:rolecall-overlay",
                 --metrics-secure, --metrics-require-rbac]
          env:
            - {name: ROLECALL_POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: ROLECALL_MEMORY_LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
            - {name: HOME, value: /tmp}
          ports:
            - {name: metrics, containerPort: 8443}
            - {name: health, containerPort: 6789}
          startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 1, failureThreshold: 120}
          livenessProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      # In memory, since a run's files hold its token and its variables.
      volumes: [{name: tmp, emptyDir: {medium: Memory}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: rolecall, namespace: rolecall-system}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: rolecall}}
