---
# The probes notice the new cluster within a second. If they take longer, the next run reports Ready.
- name: await_ready | Read the pods until all are ready, for up to two seconds
  kubernetes.core.k8s_info:
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    label_selectors: "{{ store_selector.items() | map('join', '=') | list }}"
  register: __redis_cluster_read_again
  until: __redis_cluster_read_again.attempts >= 8 or __redis_cluster_read_again.resources | default([]) | rolecall.ops.all_ready
  retries: 8
  delay: "{{ 0.25 }}"  # ansible-lint takes a fraction only as a template

- name: await_ready | Use the pods as they are now
  ansible.builtin.set_fact:
    store_pods: "{{ __redis_cluster_read_again.resources | rolecall.ops.own_objects(store_identity) }}"

- name: await_ready | List the members again
  ansible.builtin.import_tasks: members.yml
