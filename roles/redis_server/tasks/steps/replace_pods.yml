---
- name: steps | replace_pods | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: replace_pods
      reason: WaitingForPods
      message: Replacing {{ redis.broken_pods | map(attribute='pod') | rolecall.ops.redis_name_list }}.
      destructive: true
      heals: true
      shares_view: true
      hooks:
        replace_member: "{{ redis.broken_pods | selectattr('wipe') | map(attribute='pod') }}"

- name: steps | replace_pods | Replace the pods
  when: store_step_allowed
  block:
    - name: steps | replace_pods | Delete each pod, and its PVC if another pod has the data and the volume is useless
      rolecall.ops.redis_restart_pod:
        pod: "{{ item.pod }}"
        uid: "{{ item.uid }}"
        wipe: "{{ item.wipe }}"
        force: "{{ item.force }}"  # a lost node never confirms
      loop: "{{ redis.broken_pods }}"
      loop_control: {label: "{{ item.pod }}"}
      register: store_step_result
  rescue:
    - name: steps | replace_pods | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
  # One pod may have been replaced although another has failed.
  always:
    - name: steps | replace_pods | Emit an Event for each replaced pod
      rolecall.ops.event:
        type: Warning
        reason: PodReplaced
        message: Replacing {{ item.pod }}{{ ' and its volume' if item.wipe else '' }}, because {{ item.why }}.
      loop: "{{ store_step_result.results | default([]) | select('changed') | map(attribute='item') }}"
      loop_control: {label: "{{ item.pod }}"}
