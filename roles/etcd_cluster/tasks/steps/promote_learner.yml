---
# Gives `member` a vote. The next run adds it to the client Service.
- name: steps | promote_learner | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: promote_learner
      reason: Joining
      message: "Promoting {{ member.name }}. Voting members: {{ etcd.voters | length }} now, and spec.size is {{ etcd.wanted_size }}."

- name: steps | promote_learner | Promote the learner
  when: store_step_allowed
  block:
    - name: steps | promote_learner | Raise the PodDisruptionBudget to the quorum that the cluster will have
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
      when: __etcd_cluster_next_quorum > __etcd_cluster_workloads.quorum
      vars:
        __etcd_cluster_next_quorum: "{{ (etcd.voters | length + 1) // 2 + 1 }}"
        store_manifests: >-
          {{ lookup('ansible.builtin.template', 'services.yml.j2') | from_yaml_all | selectattr('kind', 'eq', 'PodDisruptionBudget')
             | list | rolecall.ops.changed_manifests([]) }}

    - name: steps | promote_learner | Promote the learner to a voter
      rolecall.ops.etcd_promote:
        via: "{{ etcd.leader }}"
        id: "{{ member.id }}"
      register: store_step_result

    - name: steps | promote_learner | Emit an Event
      rolecall.ops.event:
        reason: MemberPromoted
        message: Promoted {{ member.name }} because it has caught up.
      when: store_step_result.deferred is not defined
