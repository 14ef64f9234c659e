---
# Deletes __backup_unwanted, which has `objects` and `copies`. Whoever guards next continues a move.
- name: remove_guards | Delete the objects of the copies
  ansible.builtin.import_tasks: move/clean_up.yml
  vars:
    __backup_ended_copies: "{{ __backup_unwanted.copies }}"

- name: remove_guards | Delete the guards and their budget, but not new ones of the same names
  kubernetes.core.k8s:
    state: absent
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ [item] | rolecall.ops.references }}"
    delete_options: {preconditions: {uid: "{{ item.metadata.uid }}"}}
  loop: "{{ __backup_unwanted.objects }}"
  loop_control: {label: "{{ item.metadata.name }}"}

- name: remove_guards | Read what is left
  ansible.builtin.import_tasks: observe_volume.yml
