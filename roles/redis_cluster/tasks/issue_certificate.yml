---
- name: issue_certificate | Issue or renew the certificate that all nodes share
  ansible.builtin.include_role:
    name: rolecall.ops.certificates
  vars:
    certificates_namespace: "{{ __redis_cluster_namespace }}"
    certificates_authority: "{{ __redis_cluster_name }}-redis-ca"
    certificates_labels: "{{ __redis_cluster_labels }}"
    certificates_duration: "{{ cr.spec.tls.duration }}"
    certificates_leaves:
      - secret: "{{ __redis_cluster_name }}-tls"
        common_name: "{{ __redis_cluster_name }}"
        dns_names: "{{ __redis_cluster_dns_names + __redis_cluster_external_addresses | reject('match', __redis_cluster_ip_pattern) | list }}"
        ip_addresses: "{{ __redis_cluster_external_addresses | select('match', __redis_cluster_ip_pattern) | list }}"
    __redis_cluster_ip_pattern: "[0-9.]+$|.*:"
    __redis_cluster_external_addresses: "{{ __redis_cluster_hostnames.values() | selectattr('outside') | map(attribute='name') }}"
    __redis_cluster_dns_names:
      - "{{ __redis_cluster_name }}"
      - "{{ __redis_cluster_name }}.{{ __redis_cluster_namespace }}"
      - "{{ __redis_cluster_name }}.{{ __redis_cluster_namespace }}.svc"
      - "{{ __redis_cluster_name }}.{{ __redis_cluster_namespace }}.svc.{{ redis_cluster_domain }}"
      - "*.{{ __redis_cluster_pod_domain }}"

- name: issue_certificate | Schedule a run for the next renewal
  ansible.builtin.set_fact:
    __redis_cluster_requeue_seconds: "{{ __redis_cluster_requeue_seconds + [certificates_next_change] }}"
