---
- name: restore | switch | Enter the new cluster in the record
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: remember.yml
  vars:
    store_changes: >-
      {{ store_record | rolecall.ops.etcd_restore_entered(__etcd_cluster_restored, now().timestamp()) | combine(
           {'clusterId': __etcd_cluster_seed.clusterId, 'ancestors': __etcd_cluster_seed.ancestors | default(none)},
           {'origin': {'asked': __etcd_cluster_asked, 'location': __etcd_cluster_seed.location}} if __etcd_cluster_asked else {}) }}
    # A seed that does not say what was asked for has the cluster's UID as its ID, if it is for spec.restoreFrom.
    __etcd_cluster_asked: >-
      {{ cr.spec.restoreFrom | rolecall.ops.source_name if __etcd_cluster_seed.id == cr.metadata.uid and 'restoreFrom' in cr.spec
         else __etcd_cluster_seed.asked | default(none) }}
    __etcd_cluster_restored:
      id: "{{ __etcd_cluster_seed.id }}"
      uid: "{{ __etcd_cluster_seed.uid | default(__etcd_cluster_seed.id) }}"
      phase: Growing
      message: The data is restored. {{ '' if __etcd_cluster_seed.bumped else __etcd_cluster_not_bumped }}
      location: "{{ __etcd_cluster_seed.location }}"
      keys: "{{ __etcd_cluster_seed['keys'] }}"
      revision: "{{ __etcd_cluster_seed.revision }}"
      keepOldVolumes: "{{ __etcd_cluster_seed.keepOldVolumes }}"

# The old members have another cluster ID, so even one that lives on behind a partition cannot reach the new ones.
- name: restore | switch | Delete the old members' StatefulSets
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item }}"
  loop: "{{ __etcd_cluster_statefulsets | map(attribute='metadata.name') }}"

- name: restore | switch | Take their pods out of the Service at once, whatever their nodes do
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item }}"
    delete_options: {gracePeriodSeconds: 0}
  loop: "{{ __etcd_cluster_pods | map(attribute='metadata.name') }}"

- name: restore | switch | Put their volumes aside
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ __etcd_cluster_namespace }}"
    name: "{{ item }}"
    definition:
      metadata:
        labels: {app.kubernetes.io/component: replaced, rolecall.dev/restore: "{{ __etcd_cluster_seed.id }}"}
  loop: "{{ __etcd_cluster_old_claims }}"

- name: restore | switch | Make the seed the first member, once the old ones are gone
  when: (__etcd_cluster_statefulsets + __etcd_cluster_pods + __etcd_cluster_old_claims) | length == 0
  block:
    - name: restore | switch | Delete the Job
      ansible.builtin.include_role:
        name: rolecall.ops.backup
        tasks_from: remove_job.yml
      vars:
        backup_job_name: "{{ __etcd_cluster_name }}-restore-{{ __etcd_cluster_seed.id[:8] }}"

    - name: restore | switch | Forget the old cluster's pod, version and upgrade
      kubernetes.core.k8s:
        state: absent
        kind: ConfigMap
        namespace: "{{ __etcd_cluster_namespace }}"
        name: "{{ __etcd_cluster_name }}-etcd-members"

    - name: restore | switch | Warn of a revision that has gone back
      rolecall.ops.event:
        type: Warning
        reason: RevisionNotBumped
        message: "{{ __etcd_cluster_not_bumped }}"
      when: not __etcd_cluster_seed.bumped

    - name: restore | switch | Label its claim as a member's
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ __etcd_cluster_namespace }}"
        name: "{{ __etcd_cluster_seed.claim }}"
        definition:
          metadata: {labels: {app.kubernetes.io/component: server}}

- name: restore | switch | Report the new cluster
  rolecall.ops.report:
    ready: false
    reason: Restoring
    message: Switching to the restored data.
    requeue_after: 100ms
    conditions: [{type: Available, status: false, reason: Restoring, message: The restored member is yet to start.}]
    status:
      clusterId: "{{ __etcd_cluster_seed.clusterId }}"
      members: []
      healthyMembers: 0
      leader: null
      volumesGoneSince: null
      restore: "{{ store_record.restore }}"

- name: restore | switch | End the run
  ansible.builtin.meta: end_role
