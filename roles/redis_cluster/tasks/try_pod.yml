---
- name: try_pod | Check that Kubernetes would accept the pod template
  block:
    - name: try_pod | Render the pod template
      ansible.builtin.set_fact:
        __redis_cluster_desired_pod: >-
          {{ (lookup('ansible.builtin.template', 'statefulsets.yml.j2') | from_yaml_all | first).spec.template
             | rolecall.ops.override_template(__redis_cluster_pod_from_spec, cr.spec.podTemplate) }}
    - name: try_pod | Submit the pod template as a dry run, if it has changed
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: try_pod.yml}
      when: not __redis_cluster_desired_pod | rolecall.ops.is_template_of(store_statefulsets)
      vars:
        store_pod: "{{ __redis_cluster_desired_pod }}"
  rescue:
    - name: try_pod | Fail and retry if the API error is transient
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy
    - name: try_pod | Report the rejection as a spec error
      ansible.builtin.set_fact:
        store_spec_errors: ["{{ ansible_failed_result.msg }}. Correct spec.podTemplate or spec.resources."]
