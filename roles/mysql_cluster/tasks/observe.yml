---
- name: observe | Read the role and the history of every server
  rolecall.ops.mysql_server_info:
    nodes: "{{ __mysql_members }}"
    # Waiting for a lost primary once more would only delay the failover.
    silent: "{{ __mysql_observed.nodes | default([]) | selectattr('label', 'eq', 'primary') | rejectattr('reachable') | rejectattr('stopped') }}"
    timeout: 1.5
  register: __mysql_observed

- name: observe | Set the facts in `mysql`
  ansible.builtin.set_fact:
    mysql: >-
      {{ __mysql_observed.nodes | rolecall.ops.mysql_view(
           store_record,
           cr.spec,
           instances=__mysql_instances,
           selected=__mysql_selected,
           fenced=__mysql_fenced,
           spec_valid=store_spec_valid,
           may_restart=store_rollout_gate.allowed,
           consent=cr.metadata.annotations['rolecall.dev/accept-data-loss'] | default(''),
           failover_to=store_failover.to,
           access=__mysql_access,
           kept_volumes=__mysql_layout.kept_volumes,
           releases=__mysql_releases,
           upgrade_backups=query('kubernetes.core.k8s', api_version=cr.apiVersion, kind='MySQLBackup', namespace=cr.metadata.namespace,
                                 resource_name=store_record.upgrade.backup) if store_record.upgrade.backup is defined else [],
           now=now().timestamp()) }}
    store_view_used: null
