---
- name: authenticate | Turn it on with these passwords, or off
  rolecall.ops.etcd_auth:
    via: "{{ __etcd_cluster_plan.leader }}"
    enabled: "{{ cr.spec.auth.enabled }}"
    root_password: "{{ __etcd_cluster_root_password }}"
  register: __etcd_cluster_authenticated
  until: __etcd_cluster_authenticated.deferred is not defined
  retries: 3
  delay: 1

- name: authenticate | Note which password root has
  ansible.builtin.set_fact:
    __etcd_cluster_system: "{{ __etcd_cluster_system | combine({'root-checksum': __etcd_cluster_root_checksum}) }}"
  no_log: true

- name: authenticate | Keep that note
  ansible.builtin.import_tasks: store_secrets.yml

- name: authenticate | Record the change
  rolecall.ops.event:
    reason: AuthenticationSet
    message: "{{ 'Clients must log in; root has the password in Secret ' ~ __etcd_cluster_auth_secret if cr.spec.auth.enabled else 'Clients need no login' }}."
