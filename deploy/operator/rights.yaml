---
apiVersion: v1
kind: ServiceAccount
metadata: {name: rolecall, namespace: rolecall-system}
---
# The RBAC permissions of the roles, in the watched namespaces. ../kinds.yaml says which kind needs each, and why.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rolecall-operator}
rules:
  # Start of what `python -m scripts.crds` generates.
  - apiGroups: [rolecall.dev]
    resources: [apps]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [apps/status, apps/finalizers]
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [runlogs]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [redisclusters, redisbackups, redisbackupvolumes, redisrestores]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources:
      - redisclusters/status
      - redisclusters/finalizers
      - redisbackups/status
      - redisbackups/finalizers
      - redisbackupvolumes/status
      - redisbackupvolumes/finalizers
      - redisrestores/status
      - redisrestores/finalizers
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [redisbackups]
    verbs: [create, delete]
  - apiGroups: [rolecall.dev]
    resources: [redisbackupvolumes]
    verbs: [create, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [podmonitors, prometheusrules]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rolecall.dev]
    resources: [redisclusters, redises]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [redises, redisbackups, redisbackupvolumes, redisrestores]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources:
      - redises/status
      - redises/finalizers
      - redisbackups/status
      - redisbackups/finalizers
      - redisbackupvolumes/status
      - redisbackupvolumes/finalizers
      - redisrestores/status
      - redisrestores/finalizers
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [etcdclusters, etcdbackups, etcdbackupvolumes, etcdrestores]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources:
      - etcdclusters/status
      - etcdclusters/finalizers
      - etcdbackups/status
      - etcdbackups/finalizers
      - etcdbackupvolumes/status
      - etcdbackupvolumes/finalizers
      - etcdrestores/status
      - etcdrestores/finalizers
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [etcdbackups]
    verbs: [create, delete]
  - apiGroups: [rolecall.dev]
    resources: [etcdbackupvolumes]
    verbs: [create, delete]
  - apiGroups: [rolecall.dev]
    resources: [etcdrestores]
    verbs: [create]
  - apiGroups: [rolecall.dev]
    resources: [mysqlclusters, mysqldatabases, mysqlbackups, mysqlbackupvolumes, mysqlrestores]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources:
      - mysqlclusters/status
      - mysqlclusters/finalizers
      - mysqldatabases/status
      - mysqldatabases/finalizers
      - mysqlbackups/status
      - mysqlbackups/finalizers
      - mysqlbackupvolumes/status
      - mysqlbackupvolumes/finalizers
      - mysqlrestores/status
      - mysqlrestores/finalizers
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [mysqlbackups]
    verbs: [create, delete]
  - apiGroups: [rolecall.dev]
    resources: [mysqlbackupvolumes]
    verbs: [create, delete]
  - apiGroups: [rolecall.dev]
    resources: [prometheuses]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [prometheuses/status, prometheuses/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: [get, list, watch]
  - apiGroups: [monitoring.coreos.com]
    resources: [podmonitors, prometheusrules, servicemonitors]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
  - apiGroups: [rolecall.dev]
    resources: [chartreleases]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [chartreleases/status, chartreleases/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, pods, serviceaccounts, services]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [stacks]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [stacks/status, stacks/finalizers]
    verbs: [update]
  # End of what it generates.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rolecall-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolecall-operator}
subjects: [{kind: ServiceAccount, name: rolecall, namespace: rolecall-system}]
---
# To read zones, to tell a lost node from a slow pod, and a local volume from a network one.
# Even an operator for one namespace needs this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rolecall-nodes}
rules:
  - {apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rolecall-nodes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolecall-nodes}
subjects: [{kind: ServiceAccount, name: rolecall, namespace: rolecall-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rolecall-own, namespace: rolecall-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}  # to read its own image, which the Jobs run too
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, patch]}  # for the overlay
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: rolecall-own, namespace: rolecall-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rolecall-own}
subjects: [{kind: ServiceAccount, name: rolecall, namespace: rolecall-system}]
---
# To authenticate and authorize requests for /metrics, with TokenReviews and SubjectAccessReviews.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rolecall-metrics-auth}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects: [{kind: ServiceAccount, name: rolecall, namespace: rolecall-system}]
---
# Bind this, with a ClusterRoleBinding, to whoever may read /metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rolecall-metrics-reader}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
