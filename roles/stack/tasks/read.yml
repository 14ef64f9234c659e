---
- name: read | Read the components' resources, or report a missing RBAC permission
  block:
    - name: read | Read the components' resources
      ansible.builtin.set_fact:
        __stack_live: >-
          {{ dict(__stack_resources | zip(query('rolecall.ops.objects', *__stack_resources.values(), any_kind=true))) }}
      vars:
        __stack_resources: "{{ cr | rolecall.ops.stack_resources }}"
  rescue:
    - name: read | Fail unless the error is about RBAC
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"
      when: "'forbidden' not in ansible_failed_result.msg"

    # When a namespace is deleted, its RBAC objects go first. The garbage collector then deletes the components, in any order.
    - name: read | Report the missing permission, unless the Stack is being deleted
      rolecall.ops.report:
        stalled: true
        reason: Forbidden
        message: >-
          The ServiceAccount {{ cr.spec.serviceAccountName }} needs get, create, patch and delete on each kind of component.
          Nothing is installed or repaired until a Role grants that. The error was:
          {{ ansible_failed_result.msg | regex_search('[A-Za-z0-9_.]+ [^ ]+ is forbidden') | default('it may not read them', true) }}.
        requeue_after: 10s
      when: cr.metadata.deletionTimestamp is not defined

    - name: read | End the run
      ansible.builtin.meta: end_role
