---
- name: restore | fill_seed | Find the backup
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: source.yml}
  vars:
    backup_wanted: "{{ __etcd_cluster_restore_request.spec }}"
    backup_job_name: "{{ cr.metadata.name }}-restore-{{ __etcd_cluster_restore_request.id[:8] }}"

- name: restore | fill_seed | Restore the backup onto the seed
  when: backup_found.source is mapping and __etcd_cluster_restore_request.refusal is none
  vars:
    __etcd_cluster_revision_bump: "{{ cr.spec.version | rolecall.ops.etcd_revision_bump(store_record.revisionFloor | default(0), backup_found.revision) }}"
  block:
    - name: restore | fill_seed | Create the seed's PVC, unless Kubernetes refuses it
      when: not __etcd_cluster_restore_request.has_pvc
      block:
        - name: restore | fill_seed | Create the seed's PVC
          kubernetes.core.k8s:
            namespace: "{{ cr.metadata.namespace }}"
            definition: "{{ lookup('ansible.builtin.template', 'seed.yml.j2') | from_yaml }}"
          register: __etcd_cluster_seed_creation
      rescue:
        - name: restore | fill_seed | Wait until Kubernetes accepts the PVC
          ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: refused.yml}
          vars:
            backup_refused_object: the restore's PVC

    - name: restore | fill_seed | Run the Job that verifies the backup, restores it and tests the result
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: job.yml}
      when: __etcd_cluster_restore_request.has_pvc or __etcd_cluster_seed_creation is not failed
      vars:
        backup_job_name: "{{ cr.metadata.name }}-restore-{{ __etcd_cluster_restore_request.id[:8] }}"
        backup_job:
          purpose: etcd-restore
          source: "{{ backup_found.source }}"
          found: "{{ backup_found }}"
          metadata: "{{ __etcd_cluster_restore_request.spec.inheritedMetadata | default({}) }}"
          cluster: "{{ cr }}"
          server:
            engine: etcd
            version: "{{ cr.spec.version }}"
            image: "{{ cr.spec.image | default(etcd_cluster_repository ~ ':v' ~ cr.spec.version) }}"
          request: {checksum: "{{ backup_found.checksum }}"}
          seed:
            name: "{{ __etcd_cluster_restore_request.name }}"
            peer_url: "{{ __etcd_cluster_restore_request.peer_url }}"
            token: "{{ store_record.id }}-{{ __etcd_cluster_restore_request.id }}"
            bump: "{{ __etcd_cluster_revision_bump }}"

    - name: restore | fill_seed | Wait until the scratch server has let go of the volume
      ansible.builtin.set_fact:
        backup_job_state: {phase: Running, message: The data is restored. Waiting for the Job's pod to end., stuck: false}
      when: backup_job_state.phase == 'Succeeded' and backup_job_state.pod_runs

    - name: restore | fill_seed | Mark the seed as filled, after which the restore cannot be cancelled
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: data-{{ __etcd_cluster_restore_request.name }}
        definition:
          metadata:
            annotations: >-
              {{ __etcd_cluster_cr.spec | rolecall.ops.etcd_pvc_annotations | combine(store_record | rolecall.ops.record_annotation, {
                   'rolecall.dev/cluster-id': backup_job_state.result.clusterId,
                   'rolecall.dev/restored': backup_job_state.result | combine(__etcd_cluster_seed_details) | to_json}) }}
      when: backup_job_state.phase == 'Succeeded' and __etcd_cluster_restore_request.has_pvc
      vars:
        __etcd_cluster_seed_details:
          id: "{{ __etcd_cluster_restore_request.id }}"
          keepOldVolumes: "{{ __etcd_cluster_restore_request.spec.keepOldVolumes | default(false) }}"
          bumped: "{{ __etcd_cluster_revision_bump > 0 }}"
          uid: "{{ __etcd_cluster_restore_request.uid | default(none) }}"
          asked: "{{ none if __etcd_cluster_restore_request.in_place else __etcd_cluster_restore_request.spec | rolecall.ops.source_name }}"

    # An earlier Job has filled the volume, but its result is lost, and no Job overwrites a filled volume.
    - name: restore | fill_seed | Start again on a new PVC
      when: backup_job_state.phase == 'Failed' and backup_job_state.message is search('already holds restored data')
      block:
        - name: restore | fill_seed | Delete the old seed
          ansible.builtin.include_tasks: drop_seed.yml
          vars:
            __etcd_cluster_stale_seed: {id: "{{ __etcd_cluster_restore_request.id }}", pvc: "data-{{ __etcd_cluster_restore_request.name }}"}
        - name: restore | fill_seed | Treat the Job as ending, and not as failed
          ansible.builtin.set_fact:
            backup_job_state: {phase: Ending, message: The Job is being replaced., stuck: false}

- name: restore | fill_seed | Compute the state of the seed
  ansible.builtin.set_fact:
    __etcd_cluster_seed_state: >-
      {{ {'phase': 'Failed', 'message': __etcd_cluster_restore_request.refusal} if __etcd_cluster_restore_request.refusal
         else backup_job_state if backup_found.source
         else backup_found | combine({'phase': 'Waiting'} if __etcd_cluster_awaits_backup else {}) }}
    store_timers: "{{ store_timers + ([5] if __etcd_cluster_awaits_backup else []) }}"
  vars:
    __etcd_cluster_awaits_backup: "{{ backup_found.absent | default(false) and __etcd_cluster_restore_request.is_new }}"

- name: restore | fill_seed | Report the restore in status, and record a failure
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: note_restore.yml}
  vars:
    store_restore_request: "{{ __etcd_cluster_restore_request }}"
    store_restore_state: "{{ __etcd_cluster_seed_state }}"
