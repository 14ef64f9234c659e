---
# With no new revision. What someone has only added to an object stays, as it does when Helm upgrades.
- name: repair | Put back the objects that are missing or were changed
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __helm_chart_drift }}"
  vars:
    __helm_chart_drift: "{{ __helm_chart_objects | rolecall.ops.helm_drift(__helm_chart_found, cr.metadata.name, cr.metadata.namespace) }}"
  when: __helm_chart_drift | length > 0
  register: __helm_chart_repaired

- name: repair | Look at the health again
  rolecall.ops.report:
    ready: false
    reason: Repairing
    message: Some objects had drifted from the release, and were put back.
    requeue_after: 10ms
  when: __helm_chart_repaired.changed and __helm_chart_plan.ready

- name: repair | Delete pods of a broken revision that hold up their StatefulSet
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ item.namespace }}"
    name: "{{ item.name }}"
    delete_options: {preconditions: {uid: "{{ item.uid }}"}}
  loop: "{{ __helm_chart_found | rolecall.ops.helm_unwell | rolecall.ops.helm_stuck_pods(__helm_chart_pods) }}"
