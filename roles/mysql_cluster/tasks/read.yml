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
    __mysql_in_use: "{{ store_all_pvcs | rolecall.ops.mysql_filled_seeds or store_all_pvcs | rolecall.ops.with_component('server') }}"

- name: read | Read the restores, and set the facts in `mysql_restore`
  ansible.builtin.set_fact:
    mysql_restore: "{{ store_record | rolecall.ops.mysql_restore_view(store_resource, __mysql_found, now().timestamp()) }}"
  vars:
    __mysql_found:
      restores: "{{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind='MySQLRestore', namespace=cr.metadata.namespace) }}"
      statefulsets: "{{ store_statefulsets }}"
      pvcs: "{{ store_all_pvcs }}"
