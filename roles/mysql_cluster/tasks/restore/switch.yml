---
- name: restore | switch | List what is left of the old instances, and the backups that could still connect
  ansible.builtin.set_fact:
    __mysql_old_pvcs: "{{ store_all_pvcs | rolecall.ops.with_component('server') | map(attribute='metadata.name') }}"
    __mysql_old_jobs: >-
      {{ query('kubernetes.core.k8s', api_version='batch/v1', kind='Job', namespace=cr.metadata.namespace,
               label_selector='app.kubernetes.io/instance=' ~ cr.metadata.name) | rolecall.ops.mysql_connecting_jobs(cr.metadata.name) }}

- name: restore | switch | Delete the old StatefulSets
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
  loop: "{{ store_statefulsets | map(attribute='metadata.name') }}"

- name: restore | switch | Force-delete the old pods, so that they leave the Services even if their nodes are down
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    delete_options: {gracePeriodSeconds: 0}
  loop: "{{ store_pods | map(attribute='metadata.name') }}"
  register: __mysql_deletion
  failed_when: __mysql_deletion is failed and 'not found' not in __mysql_deletion.msg  # It may be ending by itself.

- name: restore | switch | Label the old PVCs as replaced
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    definition:
      metadata:
        labels: {app.kubernetes.io/component: replaced, rolecall.dev/restore: "{{ store_record.restore.id }}"}
        annotations: {rolecall.dev/replaced-because: a restore has replaced the data}
  loop: "{{ __mysql_old_pvcs }}"

- name: restore | switch | Make the seed the first instance, once the old ones are gone
  when: (store_statefulsets + store_pods + __mysql_old_pvcs) | length == 0
  block:
    # Each such backup starts again once the cluster serves.
    - name: restore | switch | Delete the restore's Job, and those of unfinished backups
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}
      loop: "{{ __mysql_old_jobs + [cr.metadata.name ~ '-mysql-restore-' ~ store_record.restore.id[:8]] }}"
      loop_control: {loop_var: backup_job_name}

    - name: restore | switch | Copy the seed's record to the resource
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}

    - name: restore | switch | Label the seed's PVC as an instance's
      kubernetes.core.k8s:
        state: patched
        merge_type: [merge]
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ store_pvcs[0].metadata.name }}"
        definition:
          metadata: {labels: {app.kubernetes.io/component: server, rolecall.dev/restore: null}}

- name: restore | switch | Report the switch
  rolecall.ops.report:
    ready: false
    reason: Restoring
    message: Switching to the restored data.
    requeue_after: 100ms
    conditions: [{type: Available, status: false, reason: Restoring, message: The restored instance has not started yet.}]
    # Otherwise the new instances would be compared with the old ones, and reported as a failover and as replacements.
    status: {primary: null, pods: null, lastSeen: null, readyInstances: 0, restore: "{{ store_record.restore }}"}

- name: restore | switch | End the run
  ansible.builtin.meta: end_role
