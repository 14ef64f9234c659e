---
- name: read | Read their resources, or say which right is missing
  block:
    - name: read | Read them
      ansible.builtin.set_fact:
        __stack_found: >-
          {{ dict(__stack_resources | zip(query('rolecall.ops.objects', *__stack_resources.values(), any_kind=true))) }}
      vars:
        __stack_resources: "{{ cr | rolecall.ops.stack_resources }}"
  rescue:
    - name: read | Fail for any other reason
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"
      when: "'forbidden' not in ansible_failed_result.msg"

    # When a namespace is deleted, the rights go first. The components then go with their owner, in no order.
    - name: read | Ask for the right, unless the Stack is being deleted
      rolecall.ops.report:
        stalled: true
        reason: Forbidden
        message: >-
          The ServiceAccount {{ cr.spec.serviceAccountName }} needs get, create, patch and delete on each kind of component:
          {{ ansible_failed_result.msg | regex_search('[A-Za-z0-9_.]+ [^ ]+ is forbidden') | default('it may not read them', true) }}.
        requeue_after: 10s
      when: cr.metadata.deletionTimestamp is not defined

    - name: read | End the run
      ansible.builtin.meta: end_role
