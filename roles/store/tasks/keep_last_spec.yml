---
# Use this in the rescue block of the tasks that check and apply the spec. The store is then healed as it is.
- name: keep_last_spec | Save the failure for the end of the run
  ansible.builtin.import_tasks: defer_failure.yml

- name: keep_last_spec | Fail now if there is no store yet
  ansible.builtin.import_tasks: raise_failures.yml
  when: not (store_exists and store_system_secret)

- name: keep_last_spec | Continue with the objects and Secrets that exist
  ansible.builtin.set_fact:
    store_apply_failed: true
    store_system_secret_desired: "{{ store_system_secret }}"
  no_log: true
