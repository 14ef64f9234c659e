---
apiVersion: v1
kind: ServiceAccount
metadata: {name: rolecall, namespace: rolecall-system}
---
# The RBAC permissions of the roles, in the watched namespaces. What a role reads is also watched, so that a change triggers a run.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rolecall-operator}
rules:
  # Start of what `python -m scripts.crds` generates.
  - apiGroups: [rolecall.dev]
    resources: [etcdclusters, redisclusters]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [etcdbackups, redisbackups]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rolecall.dev]
    resources: [etcdrestores]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [rolecall.dev]
    resources: [etcdbackups/status, etcdclusters/status, etcdrestores/status, redisbackups/status, redisclusters/status]
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [etcdbackups/finalizers, etcdclusters/finalizers, redisbackups/finalizers, redisclusters/finalizers]
    verbs: [update]
  # End of what it generates.
  - apiGroups: [rolecall.dev]
    resources: [apps, prometheuses]
    verbs: [get, list, watch]
  - apiGroups: [rolecall.dev]
    resources: [chartreleases, stacks]
    verbs: [get, list, watch, patch]
  - apiGroups: [rolecall.dev]
    resources: [apps/status, chartreleases/status, prometheuses/status, stacks/status, apps/finalizers, prometheuses/finalizers]
    verbs: [update]
  - apiGroups: [rolecall.dev]
    resources: [runlogs]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, secrets, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/log]  # to learn whether a server crashed on a damaged volume
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/exec]  # to try settings and rules in a server's own pod, and to reload Prometheus
    verbs: [get, create]
  - apiGroups: [""]
    resources: [namespaces, serviceaccounts]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [serviceaccounts]  # the operator impersonates only accounts in a resource's own namespace
    verbs: [impersonate]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create, patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [podmonitors, prometheusrules]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rolecall-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolecall-operator}
subjects: [{kind: ServiceAccount, name: rolecall, namespace: rolecall-system}]
---
# To read zones, and to tell a lost node from a slow pod. Even an operator for one namespace needs this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rolecall-nodes}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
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
