---
- name: issue_certificates | Issue or renew the certificates of both CAs
  vars:
    certificates_namespace: "{{ __etcd_cluster_namespace }}"
    certificates_labels: "{{ __etcd_cluster_labels }}"
    certificates_duration: "{{ cr.spec.tls.duration }}"
    certificates_overlap: "{{ cr.spec.tls.overlap }}"
    certificates_hold: "{{ not __etcd_cluster_certs_loaded }}"
    __etcd_cluster_service: "{{ __etcd_cluster_name }}.{{ __etcd_cluster_namespace }}"
    __etcd_cluster_member_wildcard: "*.{{ __etcd_cluster_name }}-etcd-peers.{{ __etcd_cluster_namespace }}.svc.{{ cr.spec.clusterDomain }}"
  block:
    # These certificates have no common name, because etcd's authentication would treat it as a user name.
    - name: issue_certificates | Issue or renew the client and server certificates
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
              - "{{ __etcd_cluster_member_wildcard }}"

    - name: issue_certificates | Collect the client and server certificates
      ansible.builtin.set_fact:
        __etcd_cluster_issued_certs:
          client: "{{ certificates_issued[__etcd_cluster_name ~ '-client-tls'] }}"
          server: "{{ certificates_issued[__etcd_cluster_name ~ '-etcd-server-tls'] }}"
        __etcd_cluster_requeue_seconds: ["{{ certificates_next_change }}"]
      no_log: true

    # etcd checks a connecting peer's address against its certificate. Exact host names work whatever reverse DNS
    # returns.
    - name: issue_certificates | Issue or renew the peer certificate, for the current members and the next ones
      ansible.builtin.include_role:
        name: rolecall.ops.certificates
      vars:
        certificates_authority: "{{ __etcd_cluster_name }}-etcd-peer-ca"
        certificates_leaves:
          - secret: "{{ __etcd_cluster_name }}-etcd-peer-tls"
            dns_names: "{{ __etcd_cluster_k8s_state.hostnames + [__etcd_cluster_member_wildcard] }}"

    - name: issue_certificates | Collect the peer certificate
      ansible.builtin.set_fact:
        __etcd_cluster_issued_certs: "{{ __etcd_cluster_issued_certs | combine({'peer': certificates_issued.values() | first}) }}"
        __etcd_cluster_requeue_seconds: "{{ __etcd_cluster_requeue_seconds + [certificates_next_change] }}"
      no_log: true
