---
- name: restore | switch | Write the new cluster ID and the restore to the record
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
  vars:
    store_changes: >-
      {{ store_record | rolecall.ops.restore_entered(__etcd_cluster_restore_status, now().timestamp()) | combine(
           {'clusterId': __etcd_cluster_seed.clusterId, 'ancestors': __etcd_cluster_seed.ancestors | default(none)},
           {'origin': {'asked': __etcd_cluster_requested_source, 'location': __etcd_cluster_seed.location}} if __etcd_cluster_requested_source else {}) }}
    # A seed from an older operator has no `asked`. If it is for spec.restoreFrom, its ID is the cluster's UID.
    __etcd_cluster_requested_source: >-
      {{ cr.spec.restoreFrom | rolecall.ops.source_name if __etcd_cluster_seed.id == cr.metadata.uid and 'restoreFrom' in cr.spec
         else __etcd_cluster_seed.asked | default(none) }}
    __etcd_cluster_restore_status:
      id: "{{ __etcd_cluster_seed.id }}"
      uid: "{{ __etcd_cluster_seed.uid | default(__etcd_cluster_seed.id) }}"
      phase: Growing
      message: The data is restored.{{ '' if __etcd_cluster_seed.bumped else ' ' ~ __etcd_cluster_revision_warning }}
      location: "{{ __etcd_cluster_seed.location }}"
      keys: "{{ __etcd_cluster_seed['keys'] }}"
      revision: "{{ __etcd_cluster_seed.revision }}"
      keepOldVolumes: "{{ __etcd_cluster_seed.keepOldVolumes }}"

- name: restore | switch | List the old members' PVCs
  ansible.builtin.set_fact:
    __etcd_cluster_old_pvcs: >-
      {{ __etcd_cluster_member_pvcs | map(attribute='metadata.name') | select('match', 'data-' ~ cr.metadata.name ~ '-etcd-[0-9]+-0$') | list }}

# The old members have another cluster ID, so one that survives behind a network partition cannot reach the new ones.
- name: restore | switch | Delete the old members' StatefulSets
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
  loop: "{{ store_statefulsets | map(attribute='metadata.name') }}"

- name: restore | switch | Force-delete the old pods, so that they leave the Service even if their nodes are down
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    delete_options: {gracePeriodSeconds: 0}
  loop: "{{ store_pods | map(attribute='metadata.name') }}"
  register: __etcd_cluster_deletion
  failed_when: __etcd_cluster_deletion is failed and 'not found' not in __etcd_cluster_deletion.msg  # It may be ending by itself.

- name: restore | switch | Label the old PVCs as replaced
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    definition:
      metadata:
        labels: {app.kubernetes.io/component: replaced, rolecall.dev/restore: "{{ __etcd_cluster_seed.id }}"}
  loop: "{{ __etcd_cluster_old_pvcs }}"

- name: restore | switch | Make the seed the first member, once the old ones are gone
  when: (store_statefulsets + store_pods + __etcd_cluster_old_pvcs) | length == 0
  block:
    - name: restore | switch | Delete the Job
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}
      vars:
        backup_job_name: "{{ cr.metadata.name }}-restore-{{ __etcd_cluster_seed.id[:8] }}"

    - name: restore | switch | Delete the ConfigMap with the old cluster's pod template, version and upgrade
      kubernetes.core.k8s:
        state: absent
        kind: ConfigMap
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ cr.metadata.name }}-etcd-members"

    - name: restore | switch | Warn if the revision has gone back
      rolecall.ops.event:
        type: Warning
        reason: RevisionNotBumped
        message: "{{ __etcd_cluster_revision_warning }}"
      when: not __etcd_cluster_seed.bumped

    - name: restore | switch | Label the seed's PVC as a member's
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ __etcd_cluster_seed.pvc }}"
        definition:
          metadata: {labels: {app.kubernetes.io/component: server}}

- name: restore | switch | Report the new cluster
  rolecall.ops.report:
    ready: false
    reason: Restoring
    message: Switching to the restored data.
    requeue_after: 100ms
    conditions: [{type: Available, status: false, reason: Restoring, message: The restored member has not started yet.}]
    status:
      clusterId: "{{ __etcd_cluster_seed.clusterId }}"
      members: []
      healthyMembers: 0
      leader: null
      volumesGoneSince: null
      restore: "{{ store_record.restore }}"

- name: restore | switch | End the run
  ansible.builtin.meta: end_role
