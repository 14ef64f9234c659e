---
# These are aggregated into Kubernetes' built-in view, edit and admin roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolecall-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules:
  # Start of what `python -m scripts.crds` generates.
  - apiGroups: [rolecall.dev]
    resources: [runlogs]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [apps]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [redisclusters, redisbackups, redisbackupvolumes, redisrestores]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [redises, redisbackups, redisbackupvolumes, redisrestores]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [etcdclusters, etcdbackups, etcdbackupvolumes, etcdrestores]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [mysqlclusters, mysqldatabases, mysqlbackups, mysqlbackupvolumes, mysqlrestores]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [prometheuses]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [chartreleases]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [stacks]
    verbs: [get, list, watch]
  # End of what it generates.
---
# Users may not write status, because the roles rely on it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolecall-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  # Start of what `python -m scripts.crds` generates.
  - apiGroups: [rolecall.dev]
    resources: [runlogs]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [apps]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [apps/scale]
    verbs: [get, update, patch]
  - apiGroups: [rolecall.dev]
    resources: [redisclusters, redisbackups, redisbackupvolumes, redisrestores]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [redisclusters/scale]
    verbs: [get, update, patch]
  - apiGroups: [rolecall.dev]
    resources: [redises, redisbackups, redisbackupvolumes, redisrestores]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [redises/scale]
    verbs: [get, update, patch]
  - apiGroups: [rolecall.dev]
    resources: [etcdclusters, etcdbackups, etcdbackupvolumes, etcdrestores]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [etcdclusters/scale]
    verbs: [get, update, patch]
  - apiGroups: [rolecall.dev]
    resources: [mysqlclusters, mysqldatabases, mysqlbackups, mysqlbackupvolumes, mysqlrestores]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [mysqlclusters/scale]
    verbs: [get, update, patch]
  - apiGroups: [rolecall.dev]
    resources: [prometheuses]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [chartreleases]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [rolecall.dev]
    resources: [stacks]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # End of what it generates.
---
# A Service Binding controller aggregates this into its own role, so that it may read a store's status.binding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolecall-service-binding
  labels: {servicebinding.io/controller: "true"}
rules:
  # Start of what `python -m scripts.crds` generates.
  - apiGroups: [rolecall.dev]
    resources: [redisclusters]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [redises]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [etcdclusters]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [mysqlclusters, mysqldatabases]
    verbs: [get, list, watch]
  # End of what it generates.
