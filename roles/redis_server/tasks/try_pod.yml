---
- name: try_pod | Check that Kubernetes would accept the pod template
  block:
    - name: try_pod | Render the StatefulSets
      ansible.builtin.set_fact:
        __redis_server_first_statefulset: "{{ redis_server_desired_statefulsets | first }}"
    - name: try_pod | Submit the first as a dry run, if the pod template has changed
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: try_pod.yml}
      when: not __redis_server_first_statefulset.spec.template | rolecall.ops.is_template_of(store_statefulsets)
      vars:
        store_statefulset: "{{ __redis_server_first_statefulset }}"
  rescue:
    - name: try_pod | Fail and retry if the API error is transient
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy
    - name: try_pod | Report the rejection as a spec error
      ansible.builtin.set_fact:
        store_spec_errors: ["{{ ansible_failed_result | rolecall.ops.pod_template_problem }}"]
