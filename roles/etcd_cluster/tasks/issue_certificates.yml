---
- name: issue_certificates | Keep the certificates of each authority
  vars:
    certificates_namespace: "{{ __etcd_cluster_namespace }}"
    certificates_labels: "{{ __etcd_cluster_labels }}"
    certificates_duration: "{{ cr.spec.tls.duration }}"
    certificates_overlap: "{{ cr.spec.tls.overlap }}"
    certificates_hold: "{{ not __etcd_cluster_loaded }}"
    __etcd_cluster_service: "{{ __etcd_cluster_name }}.{{ __etcd_cluster_namespace }}"
    __etcd_cluster_any_member: "*.{{ __etcd_cluster_name }}-etcd-peers.{{ __etcd_cluster_namespace }}.svc.{{ cr.spec.clusterDomain }}"
  block:
    # No common names: under etcd's authentication, one would be taken for a user.
    - name: issue_certificates | Keep those for clients and servers
      ansible.builtin.include_role:
        name: rolecall.ops.certificates
      vars:
        certificates_authority: "{{ __etcd_cluster_name }}-etcd-ca"
        certificates_leaves:
          - secret: "{{ __etcd_cluster_name }}-client-tls"
          - secret: "{{ __etcd_cluster_name }}-etcd-server-tls"
            ip_addresses: [127.0.0.1]
            dns_names:
              - localhost
              - "{{ __etcd_cluster_name }}"
              - "{{ __etcd_cluster_service }}"
              - "{{ __etcd_cluster_service }}.svc"
              - "{{ __etcd_cluster_service }}.svc.{{ cr.spec.clusterDomain }}"
              - "{{ __etcd_cluster_any_member }}"

    - name: issue_certificates | Take them
      ansible.builtin.set_fact:
        __etcd_cluster_issued:
          client: "{{ certificates_issued[__etcd_cluster_name ~ '-client-tls'] }}"
          server: "{{ certificates_issued[__etcd_cluster_name ~ '-etcd-server-tls'] }}"
        __etcd_cluster_timers: ["{{ certificates_next_change }}"]
      no_log: true

    # A peer looks up the caller's address. With exact names, that works whatever reverse DNS says.
    - name: issue_certificates | Keep the one for peers, present and coming
      ansible.builtin.include_role:
        name: rolecall.ops.certificates
      vars:
        certificates_authority: "{{ __etcd_cluster_name }}-etcd-peer-ca"
        certificates_leaves:
          - secret: "{{ __etcd_cluster_name }}-etcd-peer-tls"
            dns_names: "{{ __etcd_cluster_roster.hostnames + [__etcd_cluster_any_member] }}"

    - name: issue_certificates | Take that too
      ansible.builtin.set_fact:
        __etcd_cluster_issued: "{{ __etcd_cluster_issued | combine({'peer': certificates_issued.values() | first}) }}"
        __etcd_cluster_timers: "{{ __etcd_cluster_timers + [certificates_next_change] }}"
      no_log: true
