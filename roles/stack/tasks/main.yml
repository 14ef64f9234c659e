---
# The API proxy makes every call as the Stack's ServiceAccount, because its entry in watches.yaml asks for that.
# One run writes a step into status.record, and the next run applies it. So a killed run never leaves an unrecorded change.
# The watch has `saveStatus: [record]`, so a Stack that is created again gets the record back.
- name: Read the components
  ansible.builtin.import_tasks: read.yml

- name: Apply the components that differ from the record
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ item.manifest }}"
    apply: true
    server_side_apply: {field_manager: rolecall-stack, force_conflicts: true}
  loop: "{{ cr | rolecall.ops.stack_drift(__stack_live) }}"
  loop_control:
    label: "{{ item.component }}"
  register: __stack_applied
  ignore_errors: true  # stack_plan handles an error as a failure of that component

- name: Poll for a new release, unless one is being rolled out
  ansible.builtin.include_tasks: poll.yml
  when:
    - cr.spec.updates is defined and cr.metadata.deletionTimestamp is not defined
    - __stack_record.rollout.phase | default('') not in ['Rolling', 'RollingBack'] or __stack_record.offered is not defined
  vars:
    __stack_record: "{{ cr.status.record | default('{}') | from_json }}"

# The health checks, the approval and the rollback are in plugins/plugin_utils/stack/rollout.py.
- name: Choose the next step
  ansible.builtin.set_fact:
    __stack_plan: >-
      {{ cr | rolecall.ops.stack_plan(__stack_live, __stack_applied.results | default([]), __stack_polled | default({}), now().timestamp()) }}

# Foreground deletion removes its pods before its dependencies are deleted. For a ChartRelease, Helm removes the objects.
- name: Delete the next component to be removed
  kubernetes.core.k8s:
    state: absent
    api_version: "{{ __stack_plan.delete.api_version }}"
    kind: "{{ __stack_plan.delete.kind }}"
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __stack_plan.delete.resource_name }}"
    delete_options:
      propagationPolicy: "{{ 'Background' if __stack_plan.delete.kind == 'ChartRelease' else 'Foreground' }}"
  when: __stack_plan.delete is mapping

- name: Report each component
  rolecall.ops.report:
    ready: "{{ __stack_plan.ready }}"
    stalled: "{{ __stack_plan.stalled }}"
    reason: "{{ __stack_plan.reason }}"
    message: "{{ __stack_plan.message }}"
    requeue_after: "{{ __stack_plan.requeue_after or omit }}"
    conditions: "{{ __stack_plan.conditions }}"
    status: "{{ __stack_plan.status }}"
