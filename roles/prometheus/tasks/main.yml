---
- name: Read what exists
  ansible.builtin.import_tasks: read.yml

- name: Keep clients away from copies of the pods, and the data away from Argo CD
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: protect.yml
  when: (store_copied_pods + store_prunable) | length > 0
  vars:
    store_copied_pods: "{{ __prometheus_labelled_pods | rolecall.ops.copied_pods(__prometheus_identity) }}"
    store_prunable: "{{ __prometheus_claims | rolecall.ops.prunable_by_argo }}"

- name: Find the monitors and rules that it selects
  ansible.builtin.import_tasks: select.yml

- name: Turn them into files, and leave out those that the server would refuse
  ansible.builtin.import_tasks: configure.yml

- name: Provide the servers
  ansible.builtin.import_tasks: workloads.yml

- name: Have each server load the files, with no restart
  rolecall.ops.prometheus_reload:
    namespace: "{{ cr.metadata.namespace }}"
    servers: "{{ __prometheus_running }}"
    revision: revision-{{ __prometheus_files.revision }}
  register: __prometheus_reloaded

- name: Report what is loaded
  rolecall.ops.report:
    ready: "{{ __prometheus_health.ready }}"
    reason: "{{ __prometheus_health.reason }}"
    message: "{{ __prometheus_health.message }}"
    # Nothing tells of a right that is granted.
    requeue_after: "{{ __prometheus_health.requeue_after or ('30s' if __prometheus_files.left_out or __prometheus_grown.failed | default(false) else omit) }}"
    status:
      loaded: "{{ __prometheus_files.loaded }}"
      leftOut: "{{ __prometheus_files.left_out[:100] or none }}"
  vars:
    __prometheus_health: >-
      {{ __prometheus_statefulset | rolecall.ops.prometheus_health(__prometheus_pods, __prometheus_reloaded.behind, __prometheus_files) }}

- name: Fail the run if a step has failed
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: raise_failures.yml
  when: store_failures is defined
