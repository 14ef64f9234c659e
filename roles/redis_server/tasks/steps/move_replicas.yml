---
# Each pod comes back on another node with an empty volume. Later runs attach it.
- name: steps | move_replicas | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: move_replicas
      reason: Draining
      message: Moving {{ redis.movable_pods | map(attribute='pod') | rolecall.ops.redis_name_list }} to another node.
      destructive: true
      heals: true
      shares_view: true
      hooks:
        replace_member: "{{ redis.movable_pods | map(attribute='pod') }}"

- name: steps | move_replicas | Move the pods
  when: store_step_allowed
  block:
    - name: steps | move_replicas | Delete each pod and its PVC, if the servers confirm that another pod has the data
      rolecall.ops.redis_restart_pod:
        pod: "{{ item.pod }}"
        uid: "{{ item.uid }}"
        wipe: true
      loop: "{{ redis.movable_pods }}"
      loop_control: {label: "{{ item.pod }}"}
      register: store_step_result
  rescue:
    - name: steps | move_replicas | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
  # One pod may have been moved although another has failed.
  always:
    - name: steps | move_replicas | Emit an Event for each moved pod
      rolecall.ops.event:
        reason: PodMoved
        message: Moving {{ item.pod }} off the cordoned node {{ item.cordoned }}. It gets a new volume, and a new copy of the data.
      loop: "{{ store_step_result.results | default([]) | select('changed') | map(attribute='item') }}"
      loop_control: {label: "{{ item.pod }}"}
