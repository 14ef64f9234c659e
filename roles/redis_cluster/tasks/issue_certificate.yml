---
- name: issue_certificate | Issue or renew the certificate that all nodes share
  ansible.builtin.include_role:
    name: rolecall.ops.certificates
  vars:
    certificates_namespace: "{{ cr.metadata.namespace }}"
    certificates_authority: "{{ cr.metadata.name }}-redis-ca"
    certificates_labels: "{{ store_labels }}"
    certificates_duration: "{{ cr.spec.tls.duration }}"
    certificates_leaves:
      - secret: "{{ cr.metadata.name }}-tls"
        common_name: "{{ cr.metadata.name }}"
        dns_names: "{{ __redis_cluster_dns_names + __redis_cluster_external_addresses | reject('match', __redis_cluster_ip_pattern) | list }}"
        ip_addresses: "{{ __redis_cluster_external_addresses | select('match', __redis_cluster_ip_pattern) | list }}"
    __redis_cluster_ip_pattern: "[0-9.]+$|.*:"
    __redis_cluster_external_addresses: "{{ __redis_cluster_hostnames.values() | selectattr('outside') | map(attribute='name') }}"
    __redis_cluster_dns_names:
      - "{{ cr.metadata.name }}"
      - "{{ cr.metadata.name }}.{{ cr.metadata.namespace }}"
      - "{{ cr.metadata.name }}.{{ cr.metadata.namespace }}.svc"
      - "{{ cr.metadata.name }}.{{ cr.metadata.namespace }}.svc.{{ redis_cluster_domain }}"
      - "*.{{ __redis_cluster_pod_domain }}"

- name: issue_certificate | Schedule a run for the next renewal
  ansible.builtin.set_fact:
    store_timers: "{{ store_timers + [certificates_next_change] }}"
