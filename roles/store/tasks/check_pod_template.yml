---
- name: check_pod_template | Check that Kubernetes would accept the pod template
  block:
    - name: check_pod_template | Render the StatefulSet
      ansible.builtin.set_fact:
        __store_tried: "{{ store_first_statefulset }}"
    - name: check_pod_template | Submit it as a dry run, if the pod template has changed
      ansible.builtin.include_tasks: try_pod.yml
      when: not __store_tried.spec.template | rolecall.ops.is_template_of(store_statefulsets)
      vars:
        store_statefulset: "{{ __store_tried }}"
  rescue:
    - name: check_pod_template | Fail and retry if the API error is transient
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy
    - name: check_pod_template | Report the rejection as a spec error
      ansible.builtin.set_fact:
        store_spec_errors: ["{{ ansible_failed_result | rolecall.ops.pod_template_problem }}"]
