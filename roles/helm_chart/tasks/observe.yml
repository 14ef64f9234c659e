---
- name: observe | Read the pods of the workloads that are not ready
  ansible.builtin.set_fact:
    __helm_chart_pods: >-
      {{ query('rolecall.ops.objects', *__helm_chart_live | rolecall.ops.helm_unready_workloads | map(attribute='pods') | select | list, kind='Pod')
         | flatten(1) }}

- name: observe | Check the health of the release's objects
  ansible.builtin.set_fact:
    __helm_chart_health: "{{ __helm_chart_objects | rolecall.ops.helm_health(__helm_chart_live, __helm_chart_pods) }}"

- name: observe | Choose the next action
  ansible.builtin.set_fact:
    __helm_chart_plan: >-
      {{ __helm_chart_history | rolecall.ops.helm_plan(
           __helm_chart_chart | combine(__helm_chart_wanted), __helm_chart_health, cr.status.release | default({}), now().timestamp()) }}
  vars:
    __helm_chart_wanted:
      config: "{{ helm_chart_values }}"
      timeout: "{{ helm_chart_timeout }}"
      retry: "{{ cr.metadata.annotations['rolecall.dev/reconcile'] | default('') }}"
