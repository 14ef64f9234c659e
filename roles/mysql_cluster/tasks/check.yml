---
# After a spec error, the cluster keeps the last valid spec and is still healed.
- name: check | Record the source of an import, so that the cluster neither starts empty nor takes writes
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
  when: cr.spec.importFrom is defined and store_changes.importing != store_record.importing | default(none)
  vars: {store_changes: {importing: "{{ cr.spec | rolecall.ops.mysql_importing(store_record) }}"}}

- name: check | Choose the instances
  ansible.builtin.set_fact:
    __mysql_layout: "{{ __mysql_wanted_layout }}"

- name: check | Read spec.config, and which settings MySQL has already accepted
  ansible.builtin.set_fact:
    __mysql_settings: "{{ cr.spec | rolecall.ops.mysql_settings(mysql_cluster_default_config, store_record) }}"
    __mysql_checked: "{{ store_config_maps | map(attribute='data.checked-settings', default='') | join }}"

- name: check | Find other owners' objects with names that the cluster needs
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_names.yml}
  vars:
    store_needed_names: "{{ lookup('ansible.builtin.template', 'names.j2') }}"

- name: check | Find the spec errors that the CRD cannot catch
  ansible.builtin.set_fact:
    store_spec_errors: >-
      {{ store_name_conflicts
         + __mysql_settings.problems
         + __mysql_releases.problems
         + cr.spec | rolecall.ops.mysql_import_problems(store_record, store_secrets)
         + cr.spec.podTemplate | default({}) | rolecall.ops.pod_size_problems(cr.spec.instances, 1)
         + cr.spec | rolecall.ops.mysql_secret_problems(store_secrets, store_auth_secret) }}

- name: check | Have MySQL check new settings
  ansible.builtin.include_tasks: check_settings.yml
  when:
    - store_spec_valid and __mysql_checked != __mysql_settings.revision and __mysql_pods_to_check_in | length > 0
    - not ansible_check_mode  # It runs no command in a pod.

- name: check | Validate spec.podTemplate with a dry run
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_pod_template.yml}
  when: store_spec_valid and cr.spec.podTemplate is defined
  vars:
    store_first_statefulset: "{{ __mysql_model | rolecall.ops.mysql_statefulsets(__mysql_layout.numbers[:1], store_statefulsets) | first }}"

- name: check | Run the hooks that come before scaling or an upgrade
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: before.yml}
  when: store_has_hooks and store_spec_valid

- name: check | Refuse an invalid spec if there is no earlier one to fall back on
  when: not (store_spec_valid or (store_exists and store_system_secret))
  block:
    - name: check | Report what must be corrected
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refuse.yml}

    - name: check | End the run
      ansible.builtin.meta: end_role
