---
- name: authenticate | Turn authentication on or off, and set the passwords
  rolecall.ops.etcd_auth:
    via: "{{ __etcd_cluster_plan.leader }}"
    enabled: "{{ cr.spec.auth.enabled }}"
    root_password: "{{ __etcd_cluster_root_password }}"
  register: __etcd_cluster_authenticated
  until: __etcd_cluster_authenticated.deferred is not defined
  retries: 3
  delay: 1

- name: authenticate | Add a checksum of root's password to the system Secret, to detect the next change
  ansible.builtin.set_fact:
    __etcd_cluster_system_secret_desired: "{{ __etcd_cluster_system_secret_desired | combine({'root-checksum': __etcd_cluster_root_checksum}) }}"
  no_log: true

- name: authenticate | Store the system Secret
  ansible.builtin.import_tasks: store_secrets.yml

- name: authenticate | Emit an Event
  rolecall.ops.event:
    reason: AuthenticationSet
    message: "{{ 'Authentication is on. The root password is in Secret ' ~ __etcd_cluster_auth_secret if cr.spec.auth.enabled else 'Authentication is off' }}."
