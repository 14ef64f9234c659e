---
# These are aggregated into Kubernetes' built-in view, edit and admin roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolecall-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
  - apiGroups: [rolecall.dev]
    resources: [apps, chartreleases, etcdbackups, etcdclusters, etcdrestores, prometheuses, redisbackups, redisclusters, stacks, runlogs]
    verbs: [get, list, watch]
---
# Users may not write status, because the roles rely on it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolecall-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - apiGroups: [rolecall.dev]
    resources: [apps, chartreleases, etcdbackups, etcdclusters, etcdrestores, prometheuses, redisbackups, redisclusters, stacks]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [apps/scale, etcdclusters/scale]
    verbs: [get, update, patch]
  - apiGroups: [rolecall.dev]
    resources: [runlogs]
    verbs: [get, list, watch]
