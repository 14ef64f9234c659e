---
# A run takes one step and never waits for the workloads: their changes wake it.
- name: Read the chart, what Helm has stored, and the release's objects
  ansible.builtin.import_tasks: read.yml

- name: See that nothing which Helm keeps goes with the resource
  ansible.builtin.import_tasks: disown.yml

- name: Uninstall the release
  ansible.builtin.include_tasks: uninstall.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Judge the release's health, and choose the step
  ansible.builtin.import_tasks: observe.yml

- name: Report the release and the health of its workloads
  rolecall.ops.report:
    ready: "{{ __helm_chart_plan.ready }}"
    stalled: "{{ __helm_chart_plan.stalled }}"
    reason: "{{ __helm_chart_plan.reason }}"
    message: "{{ __helm_chart_plan.message }}"
    requeue_after: "{{ __helm_chart_plan.requeue_after or omit }}"
    status:
      release: "{{ __helm_chart_plan.record }}"
      workloads: "{{ __helm_chart_health }}"

- name: Forget a revision that a killed run left pending, which would lock the release
  kubernetes.core.k8s:
    state: absent
    kind: Secret
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __helm_chart_history.last.secret }}"
  when: __helm_chart_plan.action == 'discard'

- name: Roll back a failed upgrade
  ansible.builtin.include_tasks: roll_back.yml
  when: __helm_chart_plan.action == 'roll_back'

- name: Install or upgrade
  ansible.builtin.include_tasks: deploy.yml
  when: __helm_chart_plan.action == 'deploy'

- name: Repair drift
  ansible.builtin.include_tasks: repair.yml
  when:
    - __helm_chart_history.last.status | default('') == 'deployed' and __helm_chart_plan.reason != 'ReleaseTaken'
    - __helm_chart_plan.action is none or __helm_chart_refused is defined
