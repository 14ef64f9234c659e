---
# A backup PVC outlives its store and its backup objects, so a resource of its own guards it: see guard.yml. The store keeps that
# resource up to date. A completed backup only creates it, in case the store is gone. Neither fails if this does.
- name: declare_volume | Give the backup PVC its resource
  when: __backup_driver.kinds.volume is defined
  block:
    - name: declare_volume | Read that resource, and whether there is a PVC for it
      ansible.builtin.set_fact:
        __backup_declared: "{{ __backup_volume_resources | first | default({}) }}"
        __backup_has_pvc: "{{ __backup_volume_pvcs | rolecall.ops.has_backup_pvc(__backup_pvc_name) }}"

    - name: declare_volume | Create it, with no owner so that it outlives the store
      kubernetes.core.k8s:
        definition:
          apiVersion: "{{ __backup_api.api_version }}"
          kind: "{{ __backup_driver.kinds.volume }}"
          metadata:
            name: "{{ __backup_pvc_name }}"
            namespace: "{{ cr.metadata.namespace }}"
            labels: "{{ __backup_pvc_labels }}"
            annotations: {rolecall.dev/retain: "true"}
          spec: "{{ __backup_volume_spec }}"
      when: __backup_has_pvc and __backup_declared is falsy
      vars:
        __backup_volume_spec: >-
          {{ (cr if __backup_is_store else __backup_last_store)
             | rolecall.ops.volume_spec(__backup_store_name, __backup_inherited_pod_fields, __backup_volume_pvcs) }}

    # An empty clusterSpec means that a backup created the resource, with the PVC's labels in spec.inheritedMetadata.
    # Then the whole spec is replaced, so that the guard gets the store's labels instead.
    - name: declare_volume | Copy the store's pod settings to it
      kubernetes.core.k8s_json_patch:
        api_version: "{{ __backup_api.api_version }}"
        kind: "{{ __backup_driver.kinds.volume }}"
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ __backup_pvc_name }}"
        patch:
          - op: add
            path: "{{ '/spec/clusterSpec' if __backup_declared.spec.clusterSpec else '/spec' }}"
            value: "{{ __backup_volume_spec.clusterSpec if __backup_declared.spec.clusterSpec else __backup_volume_spec }}"
      when: __backup_is_store and __backup_declared is truthy and __backup_declared.spec.clusterSpec != __backup_volume_spec.clusterSpec
      vars:
        __backup_volume_spec: "{{ cr | rolecall.ops.volume_spec(__backup_store_name, __backup_inherited_pod_fields, []) }}"

    - name: declare_volume | Show its state on the store
      rolecall.ops.report:
        conditions: ["{{ (__backup_declared if __backup_is_store else {}) | rolecall.ops.guard_condition }}"]
  rescue:
    - name: declare_volume | Run again soon
      ansible.builtin.set_fact:
        backup_timers: "{{ backup_timers | default([]) + [30] }}"

    - name: declare_volume | Quote the failure
      rolecall.ops.report:
        conditions:
          - type: BackupsGuarded
            status: "False"
            reason: CannotGuard
            message: >-
              A drain may leave PVC {{ __backup_pvc_name }} behind:
              {{ 'the CRD of ' ~ __backup_driver.kinds.volume ~ ' is missing. Install the CRDs of this release, as with `rolecall install`.'
                 if 'Failed to find exact match' in __backup_failure else __backup_failure }}
      vars:
        __backup_failure: "{{ ansible_failed_result | rolecall.ops.failure_message }}"
