---
- name: steps | replace_pods | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: replace_pods
      reason: WaitingForPods
      message: Replacing {{ mysql.broken_pods | map(attribute='pod') | join(', ') }}.
      destructive: true
      heals: true
      shares_view: true

- name: steps | replace_pods | Replace the pods
  when: store_step_allowed
  block:
    - name: steps | replace_pods | Delete each pod, if the servers confirm that this is safe
      rolecall.ops.mysql_restart_pod:
        pod: "{{ item.pod }}"
        uid: "{{ item.uid }}"
      loop: "{{ mysql.broken_pods }}"
      loop_control: {label: "{{ item.pod }}"}
      register: store_step_result

    - name: steps | replace_pods | Emit an Event for each
      rolecall.ops.event:
        type: Warning
        reason: PodReplaced
        message: Replacing {{ item.pod }}, because {{ item.why }}.
      loop: "{{ store_step_result.results | select('changed') | map(attribute='item') }}"
      loop_control: {label: "{{ item.pod }}"}
  rescue:
    - name: steps | replace_pods | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
