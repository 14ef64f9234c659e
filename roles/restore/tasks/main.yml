---
# This role only reports. The restore itself is in the store's role, so that two runs never change one store at the same
# time.
- name: Read the restore's state from its own record, or else from the cluster's
  ansible.builtin.set_fact:
    __restore_state: >-
      {{ __restore_own_state if __restore_own_state.status.phase in ['Completed', 'Failed'] and __restore_own_state.record is none
         else cr | rolecall.ops.restore_status(__restore_stores, __restore_store_kinds) }}
  vars:
    # A finished restore does not read the cluster. If it did, every change to the cluster would trigger a run.
    __restore_own_state: "{{ cr | rolecall.ops.restore_status([], __restore_store_kinds) }}"
    __restore_store_kinds: "{{ lookup('rolecall.ops.backup_driver', cr.kind).labels | list }}"
    __restore_stores: "{{ query('rolecall.ops.stores', cr.kind, namespace=cr.metadata.namespace, name=cr.spec.cluster) }}"

- name: Store the result on the restore object too, in case the cluster is deleted
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    definition:
      apiVersion: "{{ cr.apiVersion }}"
      kind: "{{ cr.kind }}"
      metadata:
        name: "{{ cr.metadata.name }}"
        namespace: "{{ cr.metadata.namespace }}"
        annotations: "{{ __restore_state.record | rolecall.ops.record_annotation }}"
  when: __restore_state.record is mapping

- name: Warn that a re-created restore is not run again
  rolecall.ops.event:
    type: Warning
    reason: NotRepeated
    message: "{{ __restore_state.status.message }}"
  when: __restore_state.is_repeat

- name: Report the progress
  rolecall.ops.report:
    ready: "{{ __restore_status.phase == 'Completed' }}"
    stalled: >-
      {{ __restore_status.phase == 'Failed' or __restore_is_ignored or __restore_is_refused
         or __restore_status.message is match('spec.cluster') }}
    reason: >-
      {{ 'NotRepeated' if __restore_is_ignored else 'JobCannotRun' if __restore_is_refused
         else {'Completed': 'Completed', 'Failed': 'RestoreFailed'}.get(__restore_status.phase, 'Restoring') }}
    message: "{{ __restore_status.message }}"
    status: "{{ __restore_status }}"
  vars:
    __restore_status: "{{ __restore_state.status }}"
    __restore_is_ignored: "{{ __restore_state.is_repeat and __restore_status.phase == 'Pending' }}"
    __restore_is_refused: "{{ __restore_status.message is match('Kubernetes refuses ') }}"  # from the filter refused_job
