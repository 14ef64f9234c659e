---
- name: write | Refuse invalid input, and Secrets that belong to something else
  ansible.builtin.fail:
    msg: "{{ __certificates_plan.refusal }}"
  when: __certificates_plan.refusal is defined

- name: write | Store the Secrets, or show the error that no_log hides
  block:
    # One list and not a loop, because a loop would still write the leaf certificates after writing the CA had failed.
    - name: write | Store the Secrets
      kubernetes.core.k8s:
        definition: "{{ __certificates_plan.writes }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
      no_log: true
  rescue:
    - name: write | Fail with the error that no_log hides
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result.msg }}"

- name: write | Emit an Event for each change
  rolecall.ops.event:
    reason: "{{ __certificates_event.reason }}"
    message: "{{ __certificates_event.message }}"
  loop: "{{ __certificates_plan.events }}"
  loop_control:
    loop_var: __certificates_event
