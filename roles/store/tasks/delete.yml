---
# The resource is never the owner of its data, so garbage collection leaves the data and only this step deletes it.
# deletionPolicy is read only now, so a change that is made just before the deletion still counts.
- name: delete | Remove the data
  when: cr.spec.deletionPolicy == 'Delete'
  block:
    # StatefulSets come first in the list, because they would re-create PVCs that were deleted before them.
    - name: delete | Find the store's own objects among those with its labels
      ansible.builtin.set_fact:
        __store_objects: >-
          {{ query('rolecall.ops.objects', {'api_version': 'apps/v1', 'kind': 'StatefulSet'}, {'kind': 'PersistentVolumeClaim'},
                   {'kind': 'ConfigMap'}, {'kind': 'Secret'}, namespace=cr.metadata.namespace, label_selector=store_label_query)
             | flatten(1) | rolecall.ops.own_objects(store_identity) }}
      no_log: true

    - name: delete | Check whether the deletion policy covers these volumes
      ansible.builtin.set_fact:
        __store_has_accepted: >-
          {{ cr | rolecall.ops.has_accepted_volumes(__store_objects | selectattr('kind', 'eq', 'PersistentVolumeClaim') | list, __store_backups) }}
      vars:
        __store_backups: >-
          {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind=lookup('rolecall.ops.backup_driver', cr.kind).kinds.backup,
                   namespace=cr.metadata.namespace, resource_name=cr.spec.restoreFrom.backup)
             if cr.spec.restoreFrom.backup is defined else [] }}

    - name: delete | Warn that the volumes are kept
      rolecall.ops.event:
        type: Warning
        reason: DataRetained
        message: >-
          The PVCs and Secrets are kept despite spec.deletionPolicy. An earlier cluster left them, and their data may not be from
          spec.restoreFrom. Delete them by hand if that data is not needed.
      when: not __store_has_accepted

    - name: delete | Stop if the spec has changed since the run began, because the policy may be Retain now
      ansible.builtin.fail:
        msg: The resource changed during the run, so nothing was deleted. The next run decides again.
      vars:
        __store_current: >-
          {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind=cr.kind, namespace=cr.metadata.namespace, resource_name=cr.metadata.name) }}
      when: not ansible_check_mode and cr | rolecall.ops.spec_change(__store_current) is mapping

    # `kubectl delete --cascade=orphan` must keep the data. The watch's unlessOrphaned detects that with a marker
    # Secret, but a resource that was created with the finalizer and has had no run has no marker. In that case, a
    # StatefulSet without an owner is the sign of orphaning.
    - name: delete | Delete the StatefulSets, PVCs, ConfigMaps and Secrets, unless they were orphaned
      kubernetes.core.k8s:
        state: absent
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __store_objects | rolecall.ops.references }}"
        hidden_fields: [data, metadata.annotations]
      vars:
        __store_workloads: "{{ __store_objects | selectattr('kind', 'eq', 'StatefulSet') }}"
        __store_ownerless: "{{ __store_workloads | rejectattr('metadata.ownerReferences', 'defined') | list is truthy }}"
        __store_has_owner_marker: >-
          {{ query('kubernetes.core.k8s', kind='Secret', namespace=cr.metadata.namespace, field_selector='type=rolecall.dev/owner-marker')
             | map(attribute='metadata.ownerReferences', default=[]) | flatten | selectattr('uid', 'eq', cr.metadata.uid) | list is truthy }}
        __store_orphaned: >-
          {{ 'orphan' in cr.metadata.finalizers or (__store_ownerless and rolecall_sets_owners | default(true) and not __store_has_owner_marker) }}
      when: __store_objects | length > 0 and __store_has_accepted and not __store_orphaned
