---
- name: stop_retired | Stop the retired instances
  block:
    - name: stop_retired | Delete the StatefulSets whose PVCs are no longer in use
      kubernetes.core.k8s:
        state: absent
        api_version: apps/v1
        kind: StatefulSet
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
      loop: "{{ __mysql_layout.retired_statefulsets }}"

    - name: stop_retired | Delete their pods by force, if a node has not confirmed within the grace period
      kubernetes.core.k8s:
        state: absent
        kind: Pod
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.pod }}"
        delete_options: {gracePeriodSeconds: 0, preconditions: {uid: "{{ item.uid }}"}}
      loop: "{{ __mysql_layout.stuck_pods }}"
  rescue:
    - name: stop_retired | Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
