---
# store_needed_names has one line for each object that the store needs: its API version, kind and name.
- name: check_names | Find other owners' objects with names that the store needs
  ansible.builtin.set_fact:
    store_name_conflicts: >-
      {{ query('rolecall.ops.objects', *__store_unseen_names, namespace=cr.metadata.namespace) | flatten(1) | rolecall.ops.taken_names(store_identity)
         + store_named_secrets | rolecall.ops.password_of_another_store(cr.spec.auth, store_identity) }}
  vars:
    __store_unseen_names: >-
      {{ store_needed_names | rolecall.ops.unseen_names(
           store_all_pvcs + store_config_maps + store_services + store_statefulsets + store_pdbs + store_own_secrets + store_more_objects | default([])) }}
