---
# What lies in another namespace is read as the server's ServiceAccount, so that a Prometheus reaches only what that may.
- name: select | Start with none
  ansible.builtin.set_fact:
    __prometheus_selected: []
    __prometheus_unread: []

- name: select | List each kind that has a selector
  ansible.builtin.include_tasks: list.yml
  loop: "{{ __prometheus_kinds | dict2items }}"
  loop_control: {loop_var: __prometheus_kind}
  when: __prometheus_kind.value ~ 'Selector' in cr.spec

- name: select | Read the credentials that the monitors name
  kubernetes.core.k8s_info:
    kind: "{{ item.kind }}"
    namespace: "{{ item.namespace }}"
    name: "{{ item.name }}"
    impersonate_user: "{{ omit if item.namespace == cr.metadata.namespace else __prometheus_account }}"
  loop: "{{ __prometheus_selected | rolecall.ops.prometheus_references }}"
  register: __prometheus_sources
  failed_when: (__prometheus_sources.failed | default(false)) and 'orbidden' not in __prometheus_sources.msg
  no_log: true

- name: select | See whether the server may discover their targets
  rolecall.ops.access_info:
    account: "{{ __prometheus_account }}"
    wanted: "{{ __prometheus_selected | rolecall.ops.prometheus_rights }}"
  register: __prometheus_access
