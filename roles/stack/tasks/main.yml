---
# Every call is made as the Stack's ServiceAccount: the watch says so, and the API proxy sees to it.
# A step is first written into status.record, and is applied by the next run. So no run leaves one that nobody knows of.
# The watch has `saveStatus: [record]`, so a Stack that is created again gets the record back.
- name: Read the components
  ansible.builtin.import_tasks: read.yml

- name: Bring each to what the record says
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ item.manifest }}"
    apply: true
    server_side_apply: {field_manager: rolecall-stack, force_conflicts: true}
  loop: "{{ cr | rolecall.ops.stack_drift(__stack_found) }}"
  loop_control:
    label: "{{ item.component }}"
  register: __stack_applied
  ignore_errors: true  # a refusal is that component's failure, which the plan deals with

- name: Ask for a new release, unless one is being rolled out
  ansible.builtin.include_tasks: poll.yml
  when:
    - cr.spec.updates is defined and cr.metadata.deletionTimestamp is not defined
    - __stack_record.rollout.phase | default('') not in ['Rolling', 'RollingBack'] or __stack_record.offered is not defined
  vars:
    __stack_record: "{{ cr.status.record | default('{}') | from_json }}"

# plugins/plugin_utils/stack/rollout.py has the gates, the approval and the way back.
- name: Choose the next step
  ansible.builtin.set_fact:
    __stack_plan: >-
      {{ cr | rolecall.ops.stack_plan(__stack_found, __stack_applied.results | default([]), __stack_polled | default({}), now().timestamp()) }}

# In the foreground, so that its pods have gone before what they depend on does. Helm removes a release's objects itself.
- name: Delete the component that is next to go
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
