---
- name: steps | label_pods | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: label_pods
      message: Labelling {{ mysql.mislabelled_pods | map(attribute='pod') | join(', ') }} with their roles.
      heals: true
      keeps_view: true

- name: steps | label_pods | Label the pods
  when: store_step_allowed
  block:
    - name: steps | label_pods | Set the label rolecall.dev/role, by which the Service for reads selects
      kubernetes.core.k8s:
        state: patched
        kind: Pod
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.pod }}"
        definition:
          metadata: {labels: {rolecall.dev/role: "{{ item.label }}"}}
      loop: "{{ mysql.mislabelled_pods }}"
      loop_control: {label: "{{ item.pod }}"}

    # A client on a node that was slow to learn of the new Service would otherwise be refused its writes for good.
    - name: steps | label_pods | Disconnect the clients of a former primary once more
      rolecall.ops.mysql_isolate:
        nodes: "{{ mysql.mislabelled_pods | selectattr('was_primary') }}"
      when: mysql.mislabelled_pods | selectattr('was_primary') | list | length > 0
  rescue:
    - name: steps | label_pods | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
