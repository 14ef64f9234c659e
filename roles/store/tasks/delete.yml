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

    - name: delete | Delete them, unless the resource is deleted with --cascade=orphan
      kubernetes.core.k8s:
        state: absent
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ __store_objects | rolecall.ops.references }}"
        hidden_fields: [data, metadata.annotations]
      vars:
        __store_workloads: "{{ __store_objects | selectattr('kind', 'eq', 'StatefulSet') }}"
        __store_ownerless: "{{ __store_workloads | rejectattr('metadata.ownerReferences', 'defined') | list is truthy }}"
        __store_orphaned: "{{ 'orphan' in cr.metadata.finalizers or (__store_ownerless and rolecall_sets_owners | default(true)) }}"
      when:
        - __store_objects | length > 0 and not __store_orphaned
        - cr | rolecall.ops.has_accepted_volumes(__store_objects | selectattr('kind', 'eq', 'PersistentVolumeClaim') | list)
