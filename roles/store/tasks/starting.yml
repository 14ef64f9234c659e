---
# Each change of a pod starts a run. A whole run would find nothing to do, and would delay the one that forms the store.
- name: starting | Look at the pods alone
  ansible.builtin.set_fact:
    store_starting: >-
      {{ query('rolecall.ops.objects', {'label_selector': store_selector.items() | map('join', '=') | join(',')},
               kind='Pod', namespace=cr.metadata.namespace, managed_fields=false)[0]
         | rolecall.ops.own_objects(store_identity) | rolecall.ops.start_progress(store_pod_count) }}

- name: starting | Report that they are starting
  rolecall.ops.report: {ready: false, reason: WaitingForPods, message: "{{ store_starting }}", requeue_after: 5s}
  when: store_starting | length > 0
