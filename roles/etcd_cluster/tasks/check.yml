---
# Under a problem, the cluster keeps the last pod that a member ran, and is still healed.
- name: check | Find the way to the version that is wanted, and other people's objects under the names that the cluster needs
  ansible.builtin.set_fact:
    __etcd_cluster_course: "{{ __etcd_cluster_course_now }}"
    __etcd_cluster_taken: >-
      {{ query('rolecall.ops.objects', *__etcd_cluster_unseen, namespace=cr.metadata.namespace) | flatten(1)
         | rolecall.ops.taken_names(__etcd_cluster_identity) }}
  vars:
    __etcd_cluster_unseen: >-
      {{ lookup('ansible.builtin.template', 'names.j2') | rolecall.ops.unseen_names(
           __etcd_cluster_all_claims + __etcd_cluster_config_maps + __etcd_cluster_services + __etcd_cluster_statefulsets
           + __etcd_cluster_budgets + __etcd_cluster_own_secrets) }}

- name: check | Look for what the CRD cannot refuse
  ansible.builtin.set_fact:
    __etcd_cluster_problems: >-
      {{ __etcd_cluster_taken + __etcd_cluster_password_taken + __etcd_cluster_course.problems
         + cr.spec | rolecall.ops.etcd_spec_problems(__etcd_cluster_claims if __etcd_cluster_roster.founded else [], __etcd_cluster_course.known)
         + (lookup('ansible.builtin.template', 'problems.j2') or '').splitlines() | select | list }}
    __etcd_cluster_gate: "{{ __etcd_cluster_gate_now }}"

- name: check | Work out the pod that every member should have
  when: __etcd_cluster_accepted
  block:
    - name: check | Render it
      ansible.builtin.set_fact:
        __etcd_cluster_wanted_pod: >-
          {{ lookup('ansible.builtin.template', 'pod.yml.j2') | from_yaml
             | rolecall.ops.override_template(__etcd_cluster_pod_from_spec, cr.spec.podTemplate | default({})) }}
    - name: check | Try it, if the user has had a hand in it and it is new
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: try_pod.yml
      when: cr.spec.podTemplate is defined and __etcd_cluster_wanted_pod != __etcd_cluster_proven_pod
      vars:
        store_pod: "{{ __etcd_cluster_wanted_pod }}"
  rescue:
    - name: check | Try again if the API server only had a bad moment
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy
    - name: check | Refuse it
      ansible.builtin.set_fact:
        __etcd_cluster_problems: ["Correct spec.podTemplate or spec.resources: {{ ansible_failed_result.msg }}"]

# Not between a restore and its first pod, when there is no earlier spec that a hook could hold the cluster to.
- name: check | Run the team's hooks
  ansible.builtin.include_tasks: hooks.yml
  when:
    - __etcd_cluster_has_hooks and __etcd_cluster_accepted
    - __etcd_cluster_record is truthy or store_record.restore.phase | default('') != 'Growing'

- name: check | Stop if there is no earlier spec to go on with
  ansible.builtin.include_tasks: refuse.yml
  when: not __etcd_cluster_accepted and not (__etcd_cluster_record and __etcd_cluster_stored and __etcd_cluster_has_service)

- name: check | Warn of the known faults of this version
  rolecall.ops.event:
    type: Warning
    reason: KnownFaults
    message: "{{ __etcd_cluster_faults | join(' ') }}"
  when: __etcd_cluster_faults | length > 0 and __etcd_cluster_faults != cr.status.warnings | default([])
