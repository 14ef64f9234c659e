---
- name: issue_certificate | Issue or renew the certificate that all servers share
  ansible.builtin.include_role:
    name: rolecall.ops.certificates
  vars:
    certificates_namespace: "{{ cr.metadata.namespace }}"
    certificates_authority: "{{ cr.metadata.name }}-mysql-ca"
    certificates_labels: "{{ store_labels }}"
    certificates_duration: "{{ cr.spec.tls.duration }}"
    certificates_leaves:
      - secret: "{{ cr.metadata.name }}-tls"
        common_name: "{{ cr.metadata.name }}"
        dns_names: "{{ __mysql_hosts | product(__mysql_suffixes) | map('join') | list }}"
    __mysql_hosts: ["{{ cr.metadata.name }}", "{{ cr.metadata.name }}-replicas", "*.{{ cr.metadata.name }}-mysql-nodes"]
    __mysql_suffixes: ["", ".{{ cr.metadata.namespace }}", ".{{ cr.metadata.namespace }}.svc", ".{{ cr.metadata.namespace }}.svc.{{ mysql_cluster_domain }}"]

- name: issue_certificate | Schedule a run for the next renewal
  ansible.builtin.set_fact:
    store_timers: "{{ store_timers + [certificates_next_change] }}"
