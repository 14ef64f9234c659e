---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rolecall-metrics-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolecall-metrics-reader}
subjects: [{kind: ServiceAccount, name: rolecall-metrics, namespace: rolecall-system}]
