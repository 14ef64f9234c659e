---
- name: read | Read the server's objects
  ansible.builtin.set_fact:
    __prometheus_labelled_pods: "{{ query('kubernetes.core.k8s', kind='Pod', **__prometheus_list_args) }}"
    __prometheus_pvcs: >-
      {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', **__prometheus_list_args) | rolecall.ops.own_objects(__prometheus_identity) }}
    __prometheus_secrets: "{{ query('kubernetes.core.k8s', kind='Secret', namespace=cr.metadata.namespace, resource_name=__prometheus_name) }}"
    __prometheus_workloads: >-
      {{ query('kubernetes.core.k8s', api_version='apps/v1', kind='StatefulSet', namespace=cr.metadata.namespace, resource_name=__prometheus_name)
         + query('kubernetes.core.k8s', kind='Service', namespace=cr.metadata.namespace, resource_name=cr.metadata.name) }}
    __prometheus_accounts: >-
      {{ query('kubernetes.core.k8s', kind='ServiceAccount', namespace=cr.metadata.namespace, resource_name=cr.spec.serviceAccountName) }}
  no_log: true

- name: read | Stop if the ServiceAccount is missing or a name is taken
  when: __prometheus_foreign | length > 0 or __prometheus_accounts | length == 0
  vars:
    __prometheus_foreign: >-
      {{ (__prometheus_secrets + __prometheus_workloads) | rolecall.ops.without_labels(__prometheus_labels)
         + query('rolecall.ops.objects', *__prometheus_new_pvcs, kind='PersistentVolumeClaim', namespace=cr.metadata.namespace)
           | flatten(1) | rolecall.ops.without_labels(__prometheus_labels) }}
    __prometheus_new_pvcs: >-
      {{ range(cr.spec.replicas) | map('string') | map('regex_replace', '^', 'data-' ~ __prometheus_name ~ '-')
         | difference(__prometheus_pvcs | map(attribute='metadata.name')) }}
  block:
    - name: read | Report the problem
      rolecall.ops.report:
        stalled: true
        reason: "{{ 'NameTaken' if __prometheus_foreign else 'InvalidSpec' }}"
        message: >-
          {{ __prometheus_foreign[0] ~ ' already exists and does not belong to this Prometheus.'
             ~ ' Give the Prometheus another name, or delete that object.' if __prometheus_foreign
             else 'spec.serviceAccountName: there is no ServiceAccount ' ~ cr.spec.serviceAccountName
             ~ '. Create it, with permission to list and watch the targets.' }}
    - name: read | End the run
      ansible.builtin.meta: end_role
