---
- name: restore | seed | Find the backup
  ansible.builtin.include_role:
    name: rolecall.ops.backup
    tasks_from: source.yml
  vars:
    backup_wanted: "{{ __etcd_cluster_request.spec }}"

- name: restore | seed | Restore it onto the seed's volume
  when: backup_found.source is mapping and __etcd_cluster_request.refusal is none
  vars:
    __etcd_cluster_bump: "{{ cr.spec.version | rolecall.ops.etcd_revision_bump(cr.status.revisionFloor | default(0), backup_found.revision) }}"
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
          cluster: "{{ cr }}"
          server:
            engine: etcd
            version: "{{ cr.spec.version }}"
            image: "{{ cr.spec.image | default(etcd_cluster_repository ~ ':v' ~ cr.spec.version) }}"
          request: {checksum: "{{ backup_found.checksum }}"}
          seed:
            name: "{{ __etcd_cluster_request.name }}"
            peer_url: "{{ __etcd_cluster_request.peer_url }}"
            token: "{{ __etcd_cluster_request.id }}"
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
              {{ cr.spec | rolecall.ops.etcd_volume_marks | combine({
                   'rolecall.dev/cluster-id': backup_job_state.result.clusterId,
                   'rolecall.dev/restored': backup_job_state.result | combine(__etcd_cluster_more) | to_json}) }}
      when: backup_job_state.phase == 'Succeeded' and __etcd_cluster_request.has_claim
      vars:
        __etcd_cluster_more:
          id: "{{ __etcd_cluster_request.id }}"
          keepOldVolumes: "{{ __etcd_cluster_request.spec.keepOldVolumes | default(false) }}"
          bumped: "{{ __etcd_cluster_bump > 0 }}"

- name: restore | seed | See how it stands
  ansible.builtin.set_fact:
    __etcd_cluster_seeding: >-
      {{ {'phase': 'Failed', 'message': __etcd_cluster_request.refusal} if __etcd_cluster_request.refusal
         else backup_job_state if backup_found.source else backup_found }}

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
