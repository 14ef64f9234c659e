---
- name: remember | Update the store's record  # noqa: var-naming[no-role-prefix] (a fact of the backup role)
  ansible.builtin.set_fact:
    store_record: "{{ store_record | rolecall.ops.updated_record(__store_changes) }}"
    # The backup schedule was checked earlier in this run, before the store had formed. Requeue in 1 s to check it
    # again.
    backup_timers: "{{ backup_timers | default([]) + ([1] if __store_has_just_formed and 'backup' in cr.spec else []) }}"
  vars:
    __store_changes: "{{ store_changes | default({}) | rolecall.ops.with_restore_hooks(store_record, rolecall_hooks | default({})) }}"
    __store_has_just_formed: "{{ store_changes.formed | default(false) and 'formed' not in store_record }}"

- name: remember | Write the record to the PVCs, and then to the resource
  kubernetes.core.k8s:
    state: patched
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __store_patches }}"
    merge_type: [merge]
  when: __store_patches | length > 0
  vars:
    __store_patches: "{{ store_record | rolecall.ops.record_patches(cr, store_pvcs + store_outgoing_pvcs | default([])) }}"
