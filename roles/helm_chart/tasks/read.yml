---
- name: read | Read the chart's name and version
  rolecall.ops.chart_info:
    path: "{{ helm_chart_path }}"
  when: helm_chart_path | length > 0
  register: __helm_chart_read

- name: read | Read the release's revisions
  block:
    - name: read | Decode them
      ansible.builtin.set_fact:
        __helm_chart_history: "{{ query('kubernetes.core.k8s', **__helm_chart_stored) | rolecall.ops.helm_history }}"

    - name: read | Read each object of the release
      ansible.builtin.set_fact:
        __helm_chart_found: >-
          {{ query('rolecall.ops.objects', *__helm_chart_objects | rolecall.ops.helm_addresses(cr.metadata.namespace), any_kind=true) }}
  rescue:
    - name: read | Let a resource go whose rights have gone first, as when its namespace is deleted
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"
      when: cr.metadata.deletionTimestamp is not defined or 'forbidden' not in ansible_failed_result.msg

    - name: read | Leave its objects to the garbage collector
      ansible.builtin.meta: end_role
