---
- name: read | Read the objects that every store has
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read.yml}

- name: read | Pick out the PVCs that are in use, and read the record
  ansible.builtin.set_fact:
    store_pvcs: "{{ __mysql_in_use }}"
    store_record: "{{ cr | rolecall.ops.store_record(__mysql_in_use) }}"
    store_exists: "{{ store_statefulsets | length > 0 }}"
    __mysql_selected: "{{ store_services | selectattr('metadata.name', 'eq', cr.metadata.name) | first | default(none) | rolecall.ops.selected_pod }}"
    __mysql_fenced: false
    __mysql_root_password: ""
  vars:
    __mysql_in_use: "{{ store_all_pvcs | rolecall.ops.with_component('server') }}"
