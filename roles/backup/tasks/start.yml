---
- name: start | Read the cluster
  ansible.builtin.set_fact:
    __backup_cluster: >-
      {{ query('kubernetes.core.k8s', kind=__backup_store | capitalize ~ 'Cluster', resource_name=cr.spec.cluster, **__backup_api)
         | first | default({}) }}

- name: start | Choose the place, and see whether this name may have been used before
  ansible.builtin.set_fact:
    __backup_destination: "{{ cr | rolecall.ops.backup_destination(__backup_cluster) }}"
    __backup_request: "{{ cr | rolecall.ops.backup_request(__backup_cluster) }}"

- name: start | Look for the data of an earlier object of this name
  ansible.builtin.include_tasks: find.yml
  when:
    - backup_job_state.phase == 'Absent' and __backup_request.may_exist
    - >-
      __backup_destination.claim is none
      or query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, label_selector='app.kubernetes.io/component=backup')
         | selectattr('metadata.name', 'eq', __backup_claim_name) | list is truthy

- name: start | Refuse to put other data under this name
  when: backup_job_state.phase in ['Absent', 'Failed'] and __backup_request.refusal is string
  block:
    - name: start | Count that as a failure
      ansible.builtin.set_fact:
        backup_job_state: {phase: Failed, message: "{{ __backup_request.refusal }}"}
    - name: start | Report it
      ansible.builtin.include_tasks: conclude.yml

- name: start | See what the servers run
  ansible.builtin.set_fact:
    __backup_server: "{{ lookup('ansible.builtin.template', 'server.yml.j2') | from_yaml if __backup_cluster else none }}"

- name: start | Wait for a cluster that serves all of its data, and has no slots to move
  when: not __backup_serves or (__backup_cluster.status.slotsToMove is defined and 'Resharding' in __backup_reasons)
  vars:
    __backup_reasons: "{{ __backup_cluster.status.conditions | default([]) | map(attribute='reason') }}"
    # NotChecked: it served when it was last seen, and its runs fail or are paused. The Job makes its own checks.
    __backup_serves: >-
      {{ __backup_cluster.status.conditions | default([]) | selectattr('type', 'eq', 'Available')
         | selectattr('reason', 'in', ['Serving', 'Alarm', 'NotChecked']) | list is truthy and __backup_request.has_data and __backup_server is mapping }}
  block:
    - name: start | Say so
      rolecall.ops.report:
        ready: false
        stalled: "{{ __backup_cluster is falsy }}"
        reason: "{{ 'WaitingForCluster' if __backup_cluster else 'NoSuchCluster' }}"
        message: >-
          {{ 'spec.cluster: there is no such cluster in this namespace. Create it, or delete this backup.' if not __backup_cluster
             else 'Slots are moving.' if __backup_serves else cr.spec.cluster ~ ' is not available.' }}
        status: {phase: Pending}
    - name: start | End the run
      ansible.builtin.meta: end_role

# Before the search is noted as done, since a claim that is refused here has not been searched.
- name: start | Provide the volume
  ansible.builtin.include_tasks: volume.yml
  when: __backup_destination.claim is mapping

- name: start | Delete the Job that looked for earlier data
  ansible.builtin.include_tasks: remove_job.yml
  when: __backup_has_searched is defined
  vars:
    backup_job_name: "{{ __backup_own_job }}-find"

- name: start | Note which cluster's data this backup is of
  ansible.builtin.include_tasks: remember.yml
  when: __backup_record.searchedBy | default('') != cr.metadata.uid
  vars:
    __backup_changes: {cluster: "{{ __backup_request.cluster_id }}", searchedBy: "{{ cr.metadata.uid }}"}

- name: start | Run the team's hook
  ansible.builtin.include_tasks: "{{ rolecall_hooks.before_backup }}"
  when: backup_job_state.phase == 'Absent' and rolecall_hooks.before_backup is defined
  vars:
    rolecall_hook: {step: backup}

- name: start | Run the Job
  ansible.builtin.import_tasks: job.yml
  vars:
    __backup_settings: "{{ __backup_cluster.spec.backup | default({}) }}"
    __backup_prove: "{{ cr.spec.prove | default(__backup_settings.prove) | default(false) }}"
    __backup_trigger: "{{ __backup_request.trigger }}"
    backup_job_name: "{{ __backup_own_job }}"
    backup_job:
      purpose: "{{ __backup_store }}{{ '-proven' if __backup_prove else '' }}-backup"
      source: "{{ __backup_destination.source }}"
      cluster: "{{ __backup_cluster }}"
      server: "{{ __backup_server }}"
      request:
        backup: "{{ __backup_identity }}"
        cluster: {namespace: "{{ cr.metadata.namespace }}", name: "{{ cr.spec.cluster }}", uid: "{{ __backup_record.cluster }}"}
        lineage: "{{ __backup_request.lineage }}"
        trigger: "{{ __backup_trigger }}"
        keep: "{{ __backup_settings.keep | default(none) if __backup_trigger == 'schedule' else none }}"
        prove: "{{ __backup_prove }}"
        timeoutSeconds: "{{ __backup_settings.timeoutSeconds | default(3600) }}"
