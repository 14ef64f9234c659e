---
- name: Look for objects that have the name already
  kubernetes.core.k8s_info:
    api_version: "{{ item.apiVersion }}"
    kind: "{{ item.kind }}"
    namespace: "{{ cr.metadata.namespace }}"
    field_selectors: ["metadata.name={{ cr.metadata.name }}"]
    label_selectors: [app.kubernetes.io/name!=app]
  loop: "{{ [__app_deployment] + ([__app_service] if 'port' in cr.spec else []) }}"
  loop_control:
    label: "{{ item.kind }}"
  register: __app_namesakes

- name: Stop rather than take one over
  when: __app_foreign | map(attribute='metadata.ownerReferences.0.uid', default='') is not subset([cr.metadata.uid])
  vars:
    __app_foreign: "{{ __app_namesakes.results | map(attribute='resources') | flatten }}"
  block:
    - name: Say which
      rolecall.ops.report:
        stalled: true
        reason: NameTaken
        message: "{{ __app_foreign[0].kind }} {{ cr.metadata.name }} is not this App's. Delete it, or rename the App."
    - name: End the run
      ansible.builtin.meta: end_role

# Server-side apply removes what a manifest no longer names, so a field taken out of the spec loses its effect.
- name: Apply the Deployment
  kubernetes.core.k8s:
    definition: "{{ __app_deployment | rolecall.ops.merge_pod({'spec': {'template': __app_template}}) }}"
    apply: true
    server_side_apply: {field_manager: rolecall, force_conflicts: true}
  register: __app_applied
  vars:
    __app_template: "{{ cr.spec.podTemplate | default({}) | combine({'metadata': {'labels': __app_labels}}, recursive=true) }}"

- name: Apply the Service
  kubernetes.core.k8s:
    definition: "{{ __app_service }}"
    apply: true
    server_side_apply: {field_manager: rolecall, force_conflicts: true}
  when: cr.spec.port is defined

- name: Remove the Service when there is no port
  kubernetes.core.k8s:
    state: absent
    kind: Service
    namespace: "{{ cr.metadata.namespace }}"
    label_selectors: ["{{ __app_selector_text }}"]
    delete_all: true
  when: cr.spec.port is not defined

# No waiting: each change to the Deployment wakes this role again.
- name: Report the rollout
  rolecall.ops.report:
    ready: "{{ __app_done }}"
    stalled: "{{ __app_stuck }}"
    reason: "{{ 'Available' if __app_done else 'RolloutStuck' if __app_stuck else 'RollingOut' }}"
    message: >-
      {{ __app_available }} of {{ __app_wanted }} replicas are available, {{ __app_updated }} up to date
      {{- '. See kubectl describe pods -l ' ~ __app_selector_text if __app_stuck else '' }}
    status:
      availableReplicas: "{{ __app_available }}"
      replicas: "{{ __app_running }}"
      selector: "{{ __app_selector_text }}"
  vars:
    __app_wanted: "{{ __app_applied.result.spec.replicas }}"  # an autoscaler's, if the field is left to one
    __app_seen: "{{ __app_applied.result.status | default({}) }}"
    __app_current: "{{ __app_seen.observedGeneration | default(0) == __app_applied.result.metadata.generation }}"
    __app_available: "{{ __app_seen.availableReplicas | default(0) }}"
    __app_updated: "{{ __app_seen.updatedReplicas | default(0) if __app_current else 0 }}"
    __app_running: "{{ __app_seen.replicas | default(0) }}"
    __app_done: "{{ __app_current and __app_wanted == __app_available == __app_updated == __app_running }}"
    __app_stuck: >-
      {{ __app_current and not __app_done
         and 'ProgressDeadlineExceeded' in __app_seen.conditions | default([]) | map(attribute='reason') }}
