---
- name: remember | Update the backup's record
  ansible.builtin.set_fact:
    __backup_record: "{{ __backup_record | rolecall.ops.updated_record(__backup_changes) }}"

# The cluster finds its backups by the label. The UID makes the patch fail if the object was re-created meanwhile.
- name: remember | Write the record to the backup's annotation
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
