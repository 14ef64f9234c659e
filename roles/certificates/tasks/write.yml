---
- name: write | Refuse bad input, and Secrets that are someone else's
  ansible.builtin.fail:
    msg: "{{ __certificates_plan.refusal }}"
  when: __certificates_plan.refusal is defined

- name: write | Store the Secrets, or show the error that no_log hides
  block:
    # One list and not a loop, which would go on to the leaves after the authority had failed.
    - name: write | Store the Secrets
      kubernetes.core.k8s:
        definition: "{{ __certificates_plan.writes }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
      no_log: true
  rescue:
    - name: write | Say why the Secrets could not be stored
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"

- name: write | Announce what changed
  rolecall.ops.event:
    reason: "{{ __certificates_event.reason }}"
    message: "{{ __certificates_event.message }}"
  loop: "{{ __certificates_plan.events }}"
  loop_control:
    loop_var: __certificates_event
