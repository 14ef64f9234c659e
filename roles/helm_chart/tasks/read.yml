---
- name: read | Read the chart's name and version
  rolecall.ops.chart_info:
    path: "{{ helm_chart_path }}"
  when: helm_chart_path | length > 0
  register: __helm_chart_info

- name: read | Read the release's revisions
  block:
    - name: read | Decode Helm's release Secrets
      ansible.builtin.set_fact:
        __helm_chart_history: "{{ query('kubernetes.core.k8s', **__helm_chart_secret_query) | rolecall.ops.helm_history }}"

    - name: read | Read each object of the release
      ansible.builtin.set_fact:
        __helm_chart_live: >-
          {{ query('rolecall.ops.objects', *__helm_chart_objects | rolecall.ops.helm_lookup_arguments(cr.metadata.namespace), any_kind=true) }}
  rescue:
    # When a namespace is deleted, the RBAC permissions may go before the resource does. That must not block its deletion.
    - name: read | Fail, unless the resource is being deleted and access is forbidden
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"
      when: cr.metadata.deletionTimestamp is not defined or 'forbidden' not in ansible_failed_result.msg

    - name: read | End the run and leave the objects to the garbage collector
      ansible.builtin.meta: end_role
