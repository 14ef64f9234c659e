---
# Checks the members, and that each has exactly the keys of write.yml. Sets `members` to etcd's list of them.
#   expected_size: the number of members
- name: List the members
  ansible.builtin.include_tasks: etcdctl.yml
  vars: {etcdctl_args: member list --write-out json}

- name: Keep the list
  ansible.builtin.set_fact:
    members: "{{ (etcdctl.stdout | from_json).members }}"

- name: Check that the size is right, and that every member votes
  ansible.builtin.assert:
    that:
      - members | length == expected_size
      - members | selectattr('isLearner', 'defined') | length == 0

- name: Read the keys from each member
  ansible.builtin.command:
    cmd: kubectl --namespace {{ scenario_namespace }} exec {{ item }} -- etcdctl get --prefix key- --print-value-only
  loop: "{{ members | map(attribute='name') }}"
  register: __read
  changed_when: false
  failed_when: __read.stdout_lines != range(100, 200) | map('regex_replace', '^', 'value-') | list
