---
# All that the role `store` needs to know about this kind. docs/write-roles/stores.md explains each key.
store_descriptor:
  label: etcd-cluster
  components: [server, restore, replaced]
  object_names: "data-{{ cr.metadata.name }}-etcd-[0-9]+-0|\
    {{ cr.metadata.name }}(-auth|-client-tls|-etcd(-([0-9]+(-0)?|peers|members|system|ca|peer-ca|server-tls|peer-tls))?)?"
  client_port: {name: client, port: 2379, targetPort: client}
  system_secret: "{{ cr.metadata.name }}-etcd-system"
  user_secrets: "{{ ([store_auth_secret] if cr.spec.auth.enabled else []) + (cr.spec.tls.secrets | default({})).values() | list }}"
  pods_in_status: "{{ cr.status.members | default([]) }}"
  hook_fields: {scale: [size], upgrade: [version, image]}
  topology_filter: rolecall.ops.etcd_topology
  rollout_step: roll_member
  failover_groups: "{{ etcd.failover_groups }}"
  commands:
    restart: {}
    failover: {}
    backup: {kind: EtcdBackup}
    restore: {kind: EtcdRestore}
    shell:
      selector: "{{ store_selector }}"
      container: server
      command: [etcdctl]
      needsArguments: true
      clientPod: "{{ lookup('ansible.builtin.template', 'client_pod.yml.j2') | from_yaml if cr.spec.auth.enabled else {} }}"
  connection:
    type: etcd
    scheme: "{{ 'https' if cr.spec.tls.enabled else 'http' }}"
    username: root
    password: "{{ __etcd_cluster_root_password | default('') if cr.spec.auth.enabled else '' }}"
    accepted: "{{ etcd is defined and store_spec_valid and not etcd.auth_differs }}"
    files: >-
      {{ {'ca.crt': __etcd_cluster_client_tls.ca, 'tls.crt': __etcd_cluster_client_tls.certificate, 'tls.key': __etcd_cluster_client_tls.key}
         if cr.spec.tls.enabled else {} }}
    server_certificate: "{{ store_system_secret_desired['server.crt'] | default(none) }}"

# How the modules log in.
__etcd_cluster_login:
  namespace: "{{ cr.metadata.namespace }}"
  username: rolecall-operator
  password: "{{ store_system_secret_desired['operator-password'] }}"
  tls: "{{ __etcd_cluster_client_tls if cr.spec.tls.enabled else omit }}"
__etcd_cluster_client_tls:
  ca: "{{ store_system_secret_desired['client-ca.crt'] }}"
  certificate: "{{ store_system_secret_desired['client.crt'] }}"
  key: "{{ store_system_secret_desired['client.key'] }}"

__etcd_cluster_rolecall_api: {api_version: rolecall.dev/v1alpha1, namespace: "{{ cr.metadata.namespace }}"}
__etcd_cluster_revision_warning: >-
  The revision has gone back, because etcd before 3.4.27 and 3.5.10 cannot raise it in a restore.
  Clients may miss changes, so restart every client that watches or caches.
