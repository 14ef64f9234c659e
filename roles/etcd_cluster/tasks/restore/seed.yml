---
- name: restore | seed | Find the backup
  ansible.builtin.include_role:
    name: rolecall.ops.backup
    tasks_from: source.yml
  vars:
    backup_wanted: "{{ __etcd_cluster_request.spec }}"
    backup_job_name: "{{ __etcd_cluster_name }}-restore-{{ __etcd_cluster_request.id[:8] }}"

- name: restore | seed | Restore it onto the seed's volume
  when: backup_found.source is mapping and __etcd_cluster_request.refusal is none
  vars:
    __etcd_cluster_bump: "{{ cr.spec.version | rolecall.ops.etcd_revision_bump(store_record.revisionFloor | default(0), backup_found.revision) }}"
  block:
    - name: restore | seed | Claim the volume
      kubernetes.core.k8s:
        namespace: "{{ __etcd_cluster_namespace }}"
        definition: "{{ lookup('ansible.builtin.template', 'seed.yml.j2') | from_yaml }}"
      when: not __etcd_cluster_request.has_claim

    - name: restore | seed | Run the Job, which verifies the backup, restores it and tries the result
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: job.yml
      vars:
        backup_job_name: "{{ __etcd_cluster_name }}-restore-{{ __etcd_cluster_request.id[:8] }}"
        backup_job:
          purpose: etcd-restore
          source: "{{ backup_found.source }}"
          found: "{{ backup_found }}"
          cluster: "{{ cr }}"
          server:
            engine: etcd
            version: "{{ cr.spec.version }}"
            image: "{{ cr.spec.image | default(etcd_cluster_repository ~ ':v' ~ cr.spec.version) }}"
          request: {checksum: "{{ backup_found.checksum }}"}
          seed:
            name: "{{ __etcd_cluster_request.name }}"
            peer_url: "{{ __etcd_cluster_request.peer_url }}"
            token: "{{ store_record.id }}-{{ __etcd_cluster_request.id }}"
            bump: "{{ __etcd_cluster_bump }}"

    - name: restore | seed | Mark the seed as filled, after which the switch is certain
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ __etcd_cluster_namespace }}"
        name: data-{{ __etcd_cluster_request.name }}
        definition:
          metadata:
            annotations: >-
              {{ cr.spec | rolecall.ops.etcd_volume_marks | combine(store_record | rolecall.ops.record_annotation, {
                   'rolecall.dev/cluster-id': backup_job_state.result.clusterId,
                   'rolecall.dev/restored': backup_job_state.result | combine(__etcd_cluster_more) | to_json}) }}
      when: backup_job_state.phase == 'Succeeded' and __etcd_cluster_request.has_claim
      vars:
        __etcd_cluster_more:
          id: "{{ __etcd_cluster_request.id }}"
          keepOldVolumes: "{{ __etcd_cluster_request.spec.keepOldVolumes | default(false) }}"
          bumped: "{{ __etcd_cluster_bump > 0 }}"
          uid: "{{ __etcd_cluster_request.uid | default(none) }}"
          asked: "{{ none if __etcd_cluster_request.in_place else __etcd_cluster_request.spec | rolecall.ops.source_name }}"

    # A Job never overwrites a volume that an earlier one has filled, and the result of that one is lost.
    - name: restore | seed | Begin again on a new volume
      when: backup_job_state.phase == 'Failed' and backup_job_state.message is search('already holds restored data')
      block:
        - name: restore | seed | Drop the old one
          ansible.builtin.include_tasks: drop_seed.yml
          vars:
            __etcd_cluster_stale: {id: "{{ __etcd_cluster_request.id }}", claim: "data-{{ __etcd_cluster_request.name }}"}
        - name: restore | seed | See it go  # noqa: var-naming[no-role-prefix] (a fact of the backup role)
          ansible.builtin.set_fact:
            backup_job_state: {phase: Ending, message: The Job is being replaced., stuck: false}

- name: restore | seed | See how it stands
  ansible.builtin.set_fact:
    __etcd_cluster_seeding: >-
      {{ {'phase': 'Failed', 'message': __etcd_cluster_request.refusal} if __etcd_cluster_request.refusal
         else backup_job_state if backup_found.source
         else backup_found | combine({'phase': 'Waiting'} if __etcd_cluster_awaits_backup else {}) }}
    __etcd_cluster_timers: "{{ __etcd_cluster_timers + ([5] if __etcd_cluster_awaits_backup else []) }}"
  vars:
    __etcd_cluster_awaits_backup: "{{ backup_found.absent | default(false) and __etcd_cluster_request.is_new }}"

- name: restore | seed | Enter a failure in the record, so that the EtcdRestore is not tried again some other day
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: remember.yml
  when: __etcd_cluster_request.in_place and __etcd_cluster_seeding.phase == 'Failed'
  vars:
    store_changes: "{{ store_record | rolecall.ops.etcd_restore_entered(__etcd_cluster_failure, now().timestamp()) }}"
    __etcd_cluster_failure:
      id: "{{ __etcd_cluster_request.id }}"
      uid: "{{ __etcd_cluster_request.uid }}"
      phase: Failed
      message: "{{ __etcd_cluster_seeding.message }}"

- name: restore | seed | Report that
  rolecall.ops.report:
    status:
      restore:
        id: "{{ __etcd_cluster_request.id }}"
        phase: "{{ 'Failed' if __etcd_cluster_seeding.phase == 'Failed' else 'Running' }}"
        message: "{{ __etcd_cluster_seeding.message }}"

- name: restore | seed | Found no empty cluster meanwhile
  when: not __etcd_cluster_request.in_place or __etcd_cluster_seeding.phase == 'Succeeded'
  block:
    - name: restore | seed | Say what the cluster waits for
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: restoring.yml
      vars:
        store_restore_state: "{{ __etcd_cluster_seeding }}"
    - name: restore | seed | End the run
      ansible.builtin.meta: end_role
