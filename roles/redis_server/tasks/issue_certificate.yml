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
        dns_names: >-
          {{ redis_server_service_names | product(__redis_server_suffixes) | map('join') | list + ['*.' ~ redis_server_pod_domain]
             + redis_server_external_addresses | reject('match', __redis_server_ip_pattern) | list }}
        ip_addresses: "{{ redis_server_external_addresses | select('match', __redis_server_ip_pattern) | list }}"
    __redis_server_ip_pattern: "[0-9.]+$|.*:"
    __redis_server_suffixes:
      - ""
      - .{{ cr.metadata.namespace }}
      - .{{ cr.metadata.namespace }}.svc
      - .{{ cr.metadata.namespace }}.svc.{{ redis_server_domain }}

- name: issue_certificate | Schedule a run for the next renewal
  ansible.builtin.set_fact:
    store_timers: "{{ store_timers + [certificates_next_change] }}"
