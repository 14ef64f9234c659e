---
# A fatal error ends the run. After a spec error, the store keeps the last valid spec and is still healed.
- name: check | Find other owners' objects with names that the store needs
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_names.yml}
  vars:
    store_needed_names: "{{ redis_server_needed_names }}"
    store_more_objects: "{{ redis_server_policies }}"

- name: check | Find the spec errors that the CRD cannot catch
  ansible.builtin.set_fact:
    __redis_server_fatal_errors: "{{ (lookup('ansible.builtin.template', 'fatal_errors.j2') or '').splitlines() | select | list }}"
    store_spec_errors: >-
      {{ store_name_conflicts
         + cr.spec.config | default({}) | rolecall.ops.redis_config_problems
         + cr.spec.podTemplate | default({}) | rolecall.ops.pod_size_problems(*redis_server_shape)
         + redis_server_more_spec_errors
         + cr.spec.auth.users | default([]) | rolecall.ops.redis_user_problems
         + cr.spec | rolecall.ops.redis_version_problems(store_record.dataVersion | default(none))
         + (lookup('ansible.builtin.template', 'secret_problems.j2') or '').splitlines() | select | list }}

- name: check | Validate changed settings on a scratch server
  ansible.builtin.include_tasks: try_config.yml
  when:
    - store_spec_valid
    - redis_server_settings.lines | default([]) != __redis_server_config_lines or not redis_server_settings.checked
  vars:
    __redis_server_config_lines: "{{ __redis_server_config | rolecall.ops.redis_config_lines(cr.spec.auth.users | default([])) }}"

- name: check | Validate spec.podTemplate with a dry run
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_pod_template.yml}
  when: store_spec_valid and cr.spec.podTemplate is defined
  vars:
    store_first_statefulset: "{{ redis_server_desired_statefulsets | first }}"

- name: check | Run the hooks that come before scaling or an upgrade
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: before.yml}
  # In the middle of a restore, there may be no StatefulSet whose spec a failing hook could keep.
  when: store_has_hooks and store_spec_valid and (store_exists or 'replacing' not in store_record)

- name: check | Refuse on a fatal error, or if the spec is invalid and there is no earlier one to fall back on
  ansible.builtin.include_tasks: refuse.yml
  when: __redis_server_fatal_errors | length > 0 or not (store_spec_valid or (store_exists and store_system_secret))
