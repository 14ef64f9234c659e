---
# Runs when applying the spec has failed. As with an invalid spec, the cluster is then healed as it is.
- name: keep_last_spec | Save the failure for the end of the run, or fail now if there is no cluster yet
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: keep_last_spec.yml}

- name: keep_last_spec | Continue with the settings and StatefulSets that exist
  ansible.builtin.set_fact:
    redis_server_settings: "{{ redis_server_stored_settings }}"
    redis_server_statefulsets: "{{ store_statefulsets }}"

- name: keep_last_spec | Tighten our NetworkPolicy if another policy now restricts the pods
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __redis_server_policy }}"
    apply: true
    server_side_apply: "{{ store_server_side_apply }}"
  vars:
    __redis_server_policy: >-
      {{ [lookup('ansible.builtin.template', 'network_policy.yml.j2') | from_yaml] | rolecall.ops.changed_manifests(redis_server_policies) }}
  when: redis_server_ingress_restricted and redis_server_policies is truthy and __redis_server_policy is truthy
  failed_when: false  # This may be the write that failed, and the run fails at its end anyway.
