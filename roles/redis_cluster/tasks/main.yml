---
# Every run starts from what is there now, so it may be stopped after any task.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Read what exists
  ansible.builtin.import_tasks: read.yml

- name: Refuse a spec that cannot be carried out
  ansible.builtin.include_tasks: refuse.yml
  when: __redis_cluster_problems | length > 0

- name: Provide the credentials
  ansible.builtin.import_tasks: credentials.yml

- name: Provide the pods
  ansible.builtin.import_tasks: workloads.yml

- name: Observe the nodes
  ansible.builtin.import_tasks: observe.yml

- name: Give a new cluster its slots
  ansible.builtin.include_tasks: assign_slots.yml
  when: __redis_cluster_plan.assign_slots

- name: Join the nodes into one cluster
  ansible.builtin.include_tasks: join.yml
  when: __redis_cluster_plan.meet | length > 0 or __redis_cluster_plan.replicate | length > 0

- name: Report the state of the cluster
  ansible.builtin.import_tasks: report.yml
