---
- name: configure | Translate each object
  ansible.builtin.set_fact:
    __prometheus_parts: >-
      {{ __prometheus_selected | rolecall.ops.prometheus_parts(
           __prometheus_sources.results | default([]) | map(attribute='resources', default=[]) | flatten(1),
           __prometheus_access.denied, cr.spec, __prometheus_running[0].image | default(''))
         + __prometheus_unread | map('rolecall.ops.prometheus_unread') | list }}
  no_log: true

- name: configure | Have a server's own promtool judge those that are new
  rolecall.ops.prometheus_check_info:
    namespace: "{{ cr.metadata.namespace }}"
    pod: "{{ __prometheus_running[0].pod }}"
    files: "{{ __prometheus_new }}"
  vars:
    __prometheus_new: "{{ __prometheus_parts | rolecall.ops.prometheus_unchecked(__prometheus_stored) }}"
  when: __prometheus_new | length > 0 and __prometheus_running | length > 0 and not ansible_check_mode
  register: __prometheus_checked

- name: configure | Put the files together
  ansible.builtin.set_fact:
    __prometheus_files: >-
      {{ __prometheus_parts | rolecall.ops.prometheus_files(__prometheus_stored, __prometheus_checked.verdicts | default({}), cr) }}
  no_log: true

- name: configure | Store them
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Secret
      metadata: {name: "{{ __prometheus_name }}", namespace: "{{ cr.metadata.namespace }}", labels: "{{ __prometheus_labels }}"}
      data: "{{ __prometheus_files.data }}"
    apply: true
    server_side_apply: "{{ __prometheus_apply }}"
  when: __prometheus_files.differs
  no_log: true

- name: configure | Say what is newly left out
  rolecall.ops.event:
    type: Warning
    reason: LeftOut
    message: "{{ item.name }} is left out: {{ item.why }}"
  loop: "{{ __prometheus_files.left_out[:100] | reject('in', cr.status.leftOut | default([])) }}"

# A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
- name: configure | Hurry them into the pods
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item.metadata.name }}"
    definition:
      metadata: {annotations: {rolecall.dev/configuration: "{{ __prometheus_files.checksum }}"}}
  loop: "{{ __prometheus_pods }}"
  loop_control:
    label: "{{ item.metadata.name }}"
  when: item.metadata.annotations['rolecall.dev/configuration'] | default('') != __prometheus_files.checksum
