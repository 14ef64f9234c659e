---
# With no ready pod, the settings may be unchecked. A pod that refuses one then says so, and a later run checks the rest.
- name: check_settings | Have MySQL check the settings in a running pod
  rolecall.ops.mysql_settings_info:
    namespace: "{{ cr.metadata.namespace }}"
    pods: "{{ __mysql_pods_to_check_in | map(attribute='pod') }}"
    settings: "{{ __mysql_settings.wanted }}"
  register: __mysql_verdict
  failed_when: __mysql_verdict is failed and __mysql_pods_to_check_in[0].ready

- name: check_settings | Report the refused settings as spec errors
  ansible.builtin.set_fact:
    store_spec_errors: "{{ __mysql_verdict.problems | default([]) }}"
    __mysql_checked: "{{ __mysql_settings.revision if __mysql_verdict.complete | default(false) else '' }}"
