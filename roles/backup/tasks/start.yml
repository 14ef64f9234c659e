---
- name: start | Read the cluster
  ansible.builtin.set_fact:
    __backup_cluster: "{{ query('rolecall.ops.stores', cr.kind, namespace=cr.metadata.namespace, name=cr.spec.cluster) | first | default({}) }}"

- name: start | Choose the destination, and check whether this name may have been used before
  ansible.builtin.set_fact:
    __backup_destination: "{{ cr | rolecall.ops.backup_destination(__backup_cluster) }}"
    __backup_request: "{{ cr | rolecall.ops.backup_request(__backup_cluster) }}"

- name: start | Wait while the backup PVC is moved to another node
  when:
    - __backup_destination.managed_pvc is mapping and __backup_cluster is truthy and backup_job_state.phase in ['Absent', 'Ending']
    - >-
      query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, resource_name=__backup_pvc_name ~ '-move')
      | rolecall.ops.backup_move_phase is truthy
  block:
    - name: start | Report the move
      rolecall.ops.report:
        ready: false
        reason: WaitingForCluster
        message: "PVC {{ __backup_pvc_name }} is being moved to another node: see the condition BackupsGuarded of {{ cr.spec.cluster }}."
        requeue_after: 30s
        status: {phase: Pending}
    - name: start | End the run until the move is over
      ansible.builtin.meta: end_role

- name: start | Read the engine, version and image of the servers
  ansible.builtin.set_fact:
    __backup_server: >-
      {{ lookup('ansible.builtin.template', __backup_driver.folder ~ '/server.yml.j2', template_vars={'cluster': __backup_cluster})
         | from_yaml if __backup_cluster else none }}

- name: start | Check whether the cluster serves, and which Job would take the backup
  ansible.builtin.set_fact:
    # NotChecked means that the cluster served when last observed, but its runs now fail or are paused. The backup may
    # start then, because the Job makes its own checks.
    __backup_cluster_serves: >-
      {{ __backup_cluster.status.conditions | default([]) | selectattr('type', 'eq', 'Available')
         | selectattr('reason', 'in', ['Serving', 'Alarm', 'NotChecked']) | list is truthy and __backup_request.has_data and __backup_server is mapping }}
    __backup_prove: "{{ cr.spec.prove | default(__backup_cluster.spec.backup.prove) | default(false) }}"

# That saves starting a pod. A hook or a scratch server would act before the search, so those need a Job for it.
- name: start | Leave the search for earlier data to the backup Job, if that can start now
  ansible.builtin.set_fact:
    __backup_job_searches: >-
      {{ __backup_request.may_exist and __backup_record.id == cr.metadata.uid and __backup_request.refusal is none
         and __backup_cluster_serves and 'wait' not in __backup_server and rolecall_hooks.before_backup is not defined
         and not __backup_prove and 'prepare' not in __backup_driver.jobs[__backup_driver.name ~ '-backup'] }}

- name: start | Search for the data of an earlier backup object of this name
  ansible.builtin.include_tasks: find.yml
  when:
    - backup_job_state.phase in ['Absent', 'Waiting'] and __backup_request.may_exist and not __backup_job_searches
    - >-
      __backup_destination.managed_pvc is none
      or query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, label_selector='app.kubernetes.io/component=backup')
         | selectattr('metadata.name', 'eq', __backup_pvc_name) | list is truthy

- name: start | Refuse to store different data under this name
  when: backup_job_state.phase in ['Absent', 'Failed'] and __backup_request.refusal is string
  block:
    - name: start | Mark the backup as failed
      ansible.builtin.set_fact:
        backup_job_state: {phase: Failed, message: "{{ __backup_request.refusal }}"}
    - name: start | Report the failure
      ansible.builtin.include_tasks: conclude.yml

- name: start | Wait until the cluster serves all its data and can be backed up
  when: not __backup_cluster_serves or 'wait' in __backup_server
  block:
    - name: start | Report why the backup waits
      rolecall.ops.report:
        ready: false
        stalled: "{{ __backup_cluster is falsy }}"
        reason: "{{ 'WaitingForCluster' if __backup_cluster else 'NoSuchCluster' }}"
        message: >-
          {{ 'spec.cluster: there is no such cluster in this namespace. Create it, or delete this backup.' if not __backup_cluster
             else __backup_server.wait if __backup_cluster_serves
             else (cr.spec.cluster ~ ' is not available. The backup starts when the cluster serves all its data. ' ~ __backup_why) | trim }}
        status: {phase: Pending}
      vars:
        __backup_why: >-
          {{ __backup_cluster.status.conditions | default([]) | selectattr('type', 'eq', 'Available') | selectattr('status', 'ne', 'True')
             | map(attribute='message') | join }}
    - name: start | End the run
      ansible.builtin.meta: end_role

# This comes before the search is recorded as done, because a PVC that is refused here has not been searched.
- name: start | Create or expand the backup PVC
  ansible.builtin.include_tasks: volume.yml
  when: __backup_destination.managed_pvc is mapping

- name: start | Delete the Job that searched for earlier data
  ansible.builtin.include_tasks: remove_job.yml
  when: __backup_has_searched is defined
  vars:
    backup_job_name: "{{ __backup_own_job }}-find"

- name: start | Record the cluster's ID, and that the search is done unless it is left to the backup Job
  ansible.builtin.include_tasks: remember.yml
  when: >-
    'cluster' not in __backup_record if __backup_job_searches else __backup_record.searchedBy | default('') != cr.metadata.uid
  vars:
    __backup_changes: {cluster: "{{ __backup_request.cluster_id }}", searchedBy: "{{ none if __backup_job_searches else cr.metadata.uid }}"}

- name: start | Run the before_backup hook
  ansible.builtin.include_tasks: "{{ rolecall_hooks.before_backup }}"
  when: backup_job_state.phase == 'Absent' and rolecall_hooks.before_backup is defined
  vars:
    rolecall_hook: {step: backup}

- name: start | Run the backup Job
  ansible.builtin.import_tasks: job.yml
  vars:
    __backup_settings: "{{ __backup_cluster.spec.backup | default({}) }}"
    __backup_trigger: "{{ __backup_request.trigger }}"
    backup_job_name: "{{ __backup_own_job }}"
    backup_job:
      purpose: "{{ __backup_driver.name }}{{ '-proven' if __backup_prove else '' }}-backup"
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
        search: "{{ __backup_job_searches }}"
        timeoutSeconds: "{{ __backup_settings.timeoutSeconds | default(3600) }}"
