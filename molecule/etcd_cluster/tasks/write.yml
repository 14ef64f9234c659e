---
# Writes the keys that check.yml reads.
- name: Write 100 keys in one transaction
  ansible.builtin.include_tasks: etcdctl.yml
  vars:
    etcdctl_args: txn
    etcdctl_input: "\n{% for n in range(100, 200) %}put key-{{ n }} value-{{ n }}\n{% endfor %}\n\n"
