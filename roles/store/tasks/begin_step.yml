---
# Every file in a store's tasks/steps starts with these tasks, and acts only if they set store_step_allowed.
- name: begin_step | Look for a hold on the step
  ansible.builtin.set_fact:
    __store_hold: "{{ store_step | rolecall.ops.step_hold(store_holds, rolecall_unapplied_edits | default([])) }}"

- name: begin_step | Run the before hooks that the step names, if it is about to act
  ansible.builtin.include_tasks: hooks/step.yml
  loop: >-
    {{ store_step | rolecall.ops.step_hooks(rolecall_hooks)
       if store_has_hooks and __store_hold is none and store_step | rolecall.ops.view_allows(store_view_used) else [] }}
  loop_control: {loop_var: rolecall_hook}

# A dry run is left out, because its resource may be a proposed one that differs from the stored one.
- name: begin_step | Before a destructive step, check that the spec has not changed since the run began
  ansible.builtin.set_fact:
    __store_hold: >-
      {{ cr | rolecall.ops.spec_change(
           query('kubernetes.core.k8s', api_version=cr.apiVersion, kind=cr.kind, namespace=cr.metadata.namespace, resource_name=cr.metadata.name)) }}
  when:
    - store_step.destructive | default(false) and not ansible_check_mode
    - __store_hold is none and store_step | rolecall.ops.view_allows(store_view_used)

- name: begin_step | Allow the step, unless it is held or an earlier step has made the view out of date
  ansible.builtin.set_fact:
    store_step_allowed: "{{ __store_run.allowed }}"
    store_steps_taken: "{{ __store_run.taken }}"
    store_steps_held: "{{ __store_run.held }}"
    store_view_used: "{{ __store_run.view_used }}"
    store_step_result: {}
  vars:
    __store_run: >-
      {{ store_step | rolecall.ops.begin_step(
           {'taken': store_steps_taken, 'held': store_steps_held, 'view_used': store_view_used, 'result': store_step_result}, __store_hold) }}
