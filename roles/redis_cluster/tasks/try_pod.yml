---
- name: try_pod | See whether Kubernetes would take the pod
  block:
    - name: try_pod | Render it
      ansible.builtin.set_fact:
        __redis_cluster_wanted_pod: >-
          {{ (lookup('ansible.builtin.template', 'statefulsets.yml.j2') | from_yaml_all | first).spec.template
             | rolecall.ops.override_template(__redis_cluster_pod_from_spec, cr.spec.podTemplate) }}
    - name: try_pod | Try it, if it is new
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: try_pod.yml
      when: not __redis_cluster_wanted_pod | rolecall.ops.is_template_of(__redis_cluster_old_statefulsets)
      vars:
        store_pod: "{{ __redis_cluster_wanted_pod }}"
  rescue:
    - name: try_pod | Try again if the API server only had a bad moment
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy
    - name: try_pod | Refuse it
      ansible.builtin.set_fact:
        __redis_cluster_problems: ["Correct spec.podTemplate or spec.resources: {{ ansible_failed_result.msg }}"]
