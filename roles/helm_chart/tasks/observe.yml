---
- name: observe | Read the pods of the workloads that are not ready
  ansible.builtin.set_fact:
    __helm_chart_pods: >-
      {{ query('rolecall.ops.objects', *__helm_chart_found | rolecall.ops.helm_unwell | map(attribute='pods') | select | list, kind='Pod')
         | flatten(1) }}

- name: observe | Judge their health
  ansible.builtin.set_fact:
    __helm_chart_health: "{{ __helm_chart_objects | rolecall.ops.helm_health(__helm_chart_found, __helm_chart_pods) }}"

- name: observe | Choose the step
  ansible.builtin.set_fact:
    __helm_chart_plan: >-
      {{ __helm_chart_history | rolecall.ops.helm_plan(
           __helm_chart_chart | combine(__helm_chart_asked), __helm_chart_health, cr.status.release | default({}), now().timestamp()) }}
  vars:
    __helm_chart_asked:
      config: "{{ helm_chart_values }}"
      timeout: "{{ helm_chart_timeout }}"
      retry: "{{ cr.metadata.annotations['rolecall.dev/reconcile'] | default('') }}"
