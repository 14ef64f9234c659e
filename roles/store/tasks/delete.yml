---
# The resource never owns its data, so only this step can remove it. The policy is read here, at the last moment.
- name: delete | Remove the data
  when: cr.spec.deletionPolicy == 'Delete'
  block:
    # StatefulSets first, since they would claim their volumes again.
    - name: delete | Find the store's own objects among those with its labels
      ansible.builtin.set_fact:
        __store_objects: >-
          {{ query('rolecall.ops.objects', {'api_version': 'apps/v1', 'kind': 'StatefulSet'}, {'kind': 'PersistentVolumeClaim'},
                   {'kind': 'ConfigMap'}, {'kind': 'Secret'}, namespace=cr.metadata.namespace, label_selector=store_label_query)
             | flatten(1) | rolecall.ops.own_objects(store_identity) }}
      no_log: true

    - name: delete | See whether the volumes are this resource's to delete
      ansible.builtin.set_fact:
        __store_has_accepted: >-
          {{ cr | rolecall.ops.has_accepted_volumes(__store_objects | selectattr('kind', 'eq', 'PersistentVolumeClaim') | list, __store_backups) }}
      vars:
        __store_backups: >-
          {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind=cr.kind | replace('Cluster', 'Backup'),
                   namespace=cr.metadata.namespace, resource_name=cr.spec.restoreFrom.backup)
             if cr.spec.restoreFrom.backup is defined else [] }}

    - name: delete | Say why they stay
      rolecall.ops.event:
        type: Warning
        reason: DataRetained
        message: >-
          The volumes and Secrets stay despite spec.deletionPolicy. An earlier cluster left them, and they may not be from spec.restoreFrom.
      when: not __store_has_accepted

    # The watch's unlessOrphaned needs its marker, which a resource lacks if it came with the finalizer and has had no run.
    - name: delete | Delete them, unless there is no marker and the StatefulSets have lost their owner
      kubernetes.core.k8s:
        state: absent
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __store_objects | rolecall.ops.references }}"
        hidden_fields: [data, metadata.annotations]
      vars:
        __store_workloads: "{{ __store_objects | selectattr('kind', 'eq', 'StatefulSet') }}"
        __store_ownerless: "{{ __store_workloads | rejectattr('metadata.ownerReferences', 'defined') | list is truthy }}"
        __store_marked: >-
          {{ query('kubernetes.core.k8s', kind='Secret', namespace=cr.metadata.namespace, field_selector='type=rolecall.dev/owner-marker')
             | map(attribute='metadata.ownerReferences', default=[]) | flatten | selectattr('uid', 'eq', cr.metadata.uid) | list is truthy }}
        __store_orphaned: >-
          {{ 'orphan' in cr.metadata.finalizers or (__store_ownerless and rolecall_sets_owners | default(true) and not __store_marked) }}
      when: __store_objects | length > 0 and __store_has_accepted and not __store_orphaned
