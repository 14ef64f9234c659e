---
- name: Look at the objects that have the App's name
  ansible.builtin.set_fact:
    __app_namesakes: >-
      {{ query('rolecall.ops.objects', {'api_version': 'apps/v1', 'kind': 'Deployment'}, {'kind': 'Service'},
               namespace=cr.metadata.namespace, resource_name=cr.metadata.name) | flatten(1) }}

# The API proxy would refuse the write too. This says so before anything is made.
- name: Stop rather than take one over
  when: __app_taken | length > 0
  vars:
    __app_taken: >-
      {{ (__app_namesakes if 'port' in cr.spec else __app_namesakes | rejectattr('kind', 'eq', 'Service')) | rolecall.ops.taken_names(__app_identity) }}
  block:
    - name: Say which
      rolecall.ops.report:
        stalled: true
        reason: NameTaken
        message: "{{ __app_taken | join(' ') }}"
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
    name: "{{ cr.metadata.name }}"
  when: cr.spec.port is not defined and 'Service' in __app_namesakes | rolecall.ops.own_objects(__app_identity) | map(attribute='kind')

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
