---
# The kinds that an installation chooses from, and the RBAC permissions that each needs in the watched namespaces.
# `python -m scripts.crds` writes operator/rights.yaml, users.yaml and the chart from this file. `rolecall install` reads it.
#
# The rules for a kind's own resources, their status and their finalizers are added for you.
# What a role reads is also watched, so that a change triggers a run. So `get` comes with `list` and `watch`.
# What a resource owns needs `delete`: OwnerReferencesPermissionEnforcement asks for it when an existing object is adopted.
kinds:
  App:
    role: app
    permissions: [app]
  RedisCluster:
    role: redis_cluster
    brings: {RedisBackup: [create, delete], RedisBackupVolume: [create, delete], RedisRestore: []}  # kinds that come with it, and what roles do with them
    permissions: [server, store, redis]
  Redis:
    role: redis
    brings: {RedisBackup: [create, delete], RedisBackupVolume: [create, delete], RedisRestore: []}
    permissions: [server, store, redis]
  EtcdCluster:
    role: etcd_cluster
    brings: {EtcdBackup: [create, delete], EtcdBackupVolume: [create, delete], EtcdRestore: [create]}
    permissions: [server, store]
  MySQLCluster:
    role: mysql_cluster
    brings: {MySQLDatabase: [], MySQLBackup: [create, delete], MySQLBackupVolume: [create, delete], MySQLRestore: []}
    permissions: [server, store]
  Prometheus:
    role: prometheus
    permissions: [server, prometheus, impersonation]
    if_absent: [monitoring.yaml]  # stand-in CRDs, in crds/if-absent/
  ChartRelease:
    role: helm_chart
    permissions: [delegating, impersonation]
  Stack:
    role: stack
    permissions: [delegating, impersonation]

permissions:
  every-kind:
    - {apiGroups: [rolecall.dev], resources: [runlogs], verbs: [get, create, update]}
    # To write Events, and to quote those in which Kubernetes refuses a pod.
    - {apiGroups: [""], resources: [events], verbs: [get, list, watch, create, patch]}
    # To learn whether the namespace assigns user IDs, and whether it is being deleted.
    - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  app:
    - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [services], verbs: [get, list, watch, create, patch, delete]}
    # To label the pods without a rollout.
    - {apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch, patch]}
    - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch]}
  server:
    - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [secrets, services], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [persistentvolumeclaims, pods], verbs: [get, list, watch, patch]}
    # To try settings and rules in a server's own pod, and to reload Prometheus.
    - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  store:
    - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create, delete]}
    - {apiGroups: [""], resources: [pods], verbs: [delete]}
    - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
    - {apiGroups: [""], resources: [pods/log], verbs: [get]}  # to learn whether a server crashed on a damaged volume
    - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [monitoring.coreos.com], resources: [podmonitors, prometheusrules], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, patch, delete]}
  # A RedisBackup names its store without a kind, so its runs look for both.
  redis:
    - {apiGroups: [rolecall.dev], resources: [redisclusters, redises], verbs: [get, list, watch]}
  prometheus:
    - {apiGroups: [""], resources: [configmaps, serviceaccounts], verbs: [get, list, watch]}
    - {apiGroups: [monitoring.coreos.com], resources: [podmonitors, prometheusrules, servicemonitors], verbs: [get, list, watch]}
  # These runs act as the resource's ServiceAccount. The operator itself only saves their status, and watches what they create.
  delegating:
    - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [configmaps, persistentvolumeclaims, pods, serviceaccounts, services], verbs: [get, list, watch]}
    - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list, watch]}
    - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch]}
    - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch]}
  # The operator impersonates only accounts in a resource's own namespace.
  impersonation:
    - {apiGroups: [""], resources: [serviceaccounts], verbs: [impersonate]}
