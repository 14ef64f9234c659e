---
# For facts that the next run can find out again. A claim that cannot be patched must not stop the healing.
- name: try_to_remember | Change the record
  block:
    - name: try_to_remember | Write it
      ansible.builtin.import_tasks: remember.yml
  rescue:
    - name: try_to_remember | Go on with the store, and fail at the end
      ansible.builtin.import_tasks: defer_failure.yml
