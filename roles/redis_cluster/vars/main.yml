---
__redis_cluster_name: "{{ cr.metadata.name }}"
__redis_cluster_namespace: "{{ cr.metadata.namespace }}"
__redis_cluster_formed: "{{ cr.status.formed | default(false) }}"

# These labels are in the selectors of StatefulSets, which can never change.
__redis_cluster_selector:
  app.kubernetes.io/name: redis-cluster
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/component: server
__redis_cluster_labels: "{{ __redis_cluster_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
__redis_cluster_label_query: "{{ __redis_cluster_selector.items() | map('join', '=') | join(',') }}"

__redis_cluster_operator_user: rolecall-operator
__redis_cluster_replication_user: rolecall-replication

# What the spec adds to the pod template in statefulsets.yml.j2, before spec.podTemplate has the last word.
__redis_cluster_pod_from_spec:
  spec:
    containers:
      - name: server
        image: "{{ cr.spec.image | default(redis_cluster_repositories[cr.spec.engine] ~ ':' ~ cr.spec.version) }}"
        resources: "{{ cr.spec.resources }}"

__redis_cluster_apply:
  field_manager: rolecall
  force_conflicts: true
