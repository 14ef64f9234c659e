---
- name: remember | Change the backup's record
  ansible.builtin.set_fact:
    __backup_record: "{{ __backup_record | rolecall.ops.updated_record(__backup_changes) }}"

# By the label, the cluster finds this backup. With the UID, the patch fails on an object that was created again meanwhile.
- name: remember | Write it on the object
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    definition:
      apiVersion: "{{ cr.apiVersion }}"
      kind: "{{ cr.kind }}"
      metadata:
        name: "{{ cr.metadata.name }}"
        namespace: "{{ cr.metadata.namespace }}"
        uid: "{{ cr.metadata.uid }}"
        annotations: "{{ __backup_record | rolecall.ops.record_annotation }}"
        labels: "{{ {'rolecall.dev/cluster-uid': __backup_record.cluster} if 'cluster' in __backup_record else omit }}"
