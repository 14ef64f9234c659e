---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars:
    status: >-
      {{ lookup('kubernetes.core.k8s', api_version='rolecall.dev/v1alpha1', kind='EtcdCluster',
                namespace=scenario_namespace, resource_name='store').status }}
    claim: "{{ lookup('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=scenario_namespace, resource_name='data-store-etcd-0-0') }}"
  tasks:
    - name: Check that the next backup is planned, and that the PVC has the record
      ansible.builtin.assert:
        that:
          - status.backup.next is search('-01-01T00:00')
          - (claim.metadata.annotations['rolecall.dev/record'] | from_json).formed
