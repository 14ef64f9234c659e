---
# Clears the way for servers on the set of PVCs that the record names: the new one, or the old one if the restore is given
# up. Each run does what is left. workloads.yml then creates the StatefulSets, as for a new or a re-created store.
- name: restore | switch | Record why the restore is given up, and complete any write of the record that was interrupted
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
  vars:
    store_changes: "{{ {'replacing': store_record.replacing | combine({'failure': redis_restore.failure})} if redis_restore.failure else {} }}"

- name: restore | switch | Find what is left to do
  ansible.builtin.set_fact:
    __redis_server_switch: "{{ store_record | rolecall.ops.redis_restore_switch(cr, __redis_server_restore_objects, now().timestamp()) }}"
    __redis_server_goes_back: "{{ 'failure' in store_record.replacing }}"
    __redis_server_restore_id: "{{ store_record.replacing.id }}"
    redis_server_ends_run: true

- name: restore | switch | Delete the StatefulSets of the other set of PVCs
  kubernetes.core.k8s:
    state: absent
    api_version: apps/v1
    kind: StatefulSet
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
  loop: "{{ __redis_server_switch.statefulsets }}"

- name: restore | switch | Delete the Jobs that would connect to the wrong data
  ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: remove_job.yml}
  loop: "{{ __redis_server_switch.jobs }}"
  loop_control: {loop_var: backup_job_name}

# A server gets its grace period to write out its data, because the store may return to it.
- name: restore | switch | Delete their pods, by force if a node has not confirmed within the grace period
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item.name }}"
    delete_options: "{{ {'gracePeriodSeconds': 0} if item.force else omit }}"
  loop: "{{ __redis_server_switch.pods }}"
  register: __redis_server_deletion
  failed_when: __redis_server_deletion is failed and 'not found' not in __redis_server_deletion.msg  # It may be ending by itself.

- name: restore | switch | Label the PVCs that enter or leave use
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item.name }}"
    definition:
      metadata: {labels: "{{ item.labels }}"}
  loop: "{{ __redis_server_switch.labels }}"
  loop_control: {label: "{{ item.name }}"}

- name: restore | switch | Delete the PVCs of a restore that is given up, which no client has written to
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
  loop: "{{ __redis_server_switch.pvcs }}"

- name: restore | switch | Return to the old data, once nothing of the restore is left
  when: __redis_server_goes_back and __redis_server_switch.is_done
  block:
    - name: restore | switch | Emit an Event
      rolecall.ops.event:
        type: Warning
        reason: RestoreUndone
        message: "{{ store_record.replacing.failure }} The servers start on their old volumes again."

    - name: restore | switch | Describe the old data in the record again, and mark the restore as Failed
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes: "{{ store_record | rolecall.ops.redis_restore_undone(now().timestamp()) }}"

- name: restore | switch | Report that no server runs
  rolecall.ops.report:
    ready: false
    reason: Restoring
    message: "{{ __redis_server_message }}"
    requeue_after: "{{ '2s' if __redis_server_switch.is_waiting else '100ms' }}"
    conditions: [{type: Available, status: false, reason: Restoring, message: The servers are stopped for a restore.}]
    status: >-
      {{ redis_server_status_without_servers | combine(dict.fromkeys(['formed', 'version', 'dataVersion', 'lastSeen']), {'restore': {
           'id': __redis_server_restore_id, 'location': none, 'keys': none, 'keepOldVolumes': none,
           'phase': __redis_server_entry.phase, 'message': __redis_server_entry.message}}) }}
  vars:
    __redis_server_entry: "{{ store_record.restores[__redis_server_restore_id] }}"
    __redis_server_message: >-
      {{ 'The restore is given up. Returning to the old volumes.' if __redis_server_goes_back
         else 'Stopping the servers, to restore the backup onto new volumes.' }}
