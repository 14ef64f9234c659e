---
# Use this for facts that the next run can observe again. A PVC that cannot be patched must not stop healing.
- name: try_to_remember | Update the record, and continue if that fails
  block:
    - name: try_to_remember | Write the record
      ansible.builtin.import_tasks: remember.yml
  rescue:
    - name: try_to_remember | Continue, and fail at the end of the run
      ansible.builtin.import_tasks: defer_failure.yml
