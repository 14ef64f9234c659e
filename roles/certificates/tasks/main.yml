---
- name: Keep the certificates current
  block:
    - name: Read the Secrets
      kubernetes.core.k8s_info:
        api_version: v1
        kind: Secret
        namespace: "{{ certificates_namespace }}"
        name: "{{ __certificates_name }}"
      loop: "{{ [certificates_authority] + certificates_leaves | map(attribute='secret') | list }}"
      loop_control:
        loop_var: __certificates_name
      register: __certificates_found
      no_log: true

    - name: Decide what to issue
      ansible.builtin.set_fact:
        __certificates_plan: >-
          {{ __certificates_found.results | map(attribute='resources') | flatten
             | rolecall.ops.certificate_plan(__certificates_request) }}
      vars:
        __certificates_request:
          namespace: "{{ certificates_namespace }}"
          authority: "{{ certificates_authority }}"
          leaves: "{{ certificates_leaves }}"
          labels: "{{ certificates_labels }}"
          duration: "{{ certificates_duration }}"
          authority_duration: "{{ certificates_authority_duration }}"
          overlap: "{{ certificates_overlap }}"
          hold: "{{ certificates_hold | bool }}"
          retain: "{{ certificates_retain | bool }}"
      no_log: true
  rescue:
    - name: Fail with the error that no_log hides
      ansible.builtin.fail:
        msg: >-
          {{ ansible_failed_result.results | default([]) | selectattr('msg', 'defined') | map(attribute='msg')
             | first | default(ansible_failed_result.msg) }}

- name: Write the Secrets that have changed
  ansible.builtin.include_tasks: write.yml
  when: __certificates_plan.refusal is defined or __certificates_plan.writes | length > 0

- name: Return the certificates to the caller
  ansible.builtin.set_fact:
    certificates_issued: "{{ __certificates_plan.issued }}"
    certificates_next_change: "{{ __certificates_plan.next_change }}"
  no_log: true
