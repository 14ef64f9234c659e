---
# Makes authentication and root's password match spec.auth.
- name: steps | authenticate | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: authenticate
      message: Setting up authentication.
      keeps_view: true

- name: steps | authenticate | Set up authentication
  when: store_step_allowed
  block:
    - name: steps | authenticate | Turn authentication on or off, and set the passwords
      rolecall.ops.etcd_auth:
        via: "{{ etcd.leader }}"
        enabled: "{{ cr.spec.auth.enabled }}"
        root_password: "{{ __etcd_cluster_root_password }}"
      register: __etcd_cluster_authenticated
      until: __etcd_cluster_authenticated.deferred is not defined
      retries: 3
      delay: 1

    - name: steps | authenticate | Add a checksum of root's password to the system Secret, to detect the next change
      ansible.builtin.set_fact:
        store_system_secret_desired: >-
          {{ store_system_secret_desired | combine({'root-checksum': store_system_secret_desired
             | rolecall.ops.etcd_root_checksum(__etcd_cluster_root_password)}) }}
      no_log: true

    - name: steps | authenticate | Store the system Secret
      ansible.builtin.include_tasks: store_secrets.yml

    - name: steps | authenticate | Update the facts, so that clients may be admitted in this run
      ansible.builtin.set_fact:
        etcd: "{{ etcd | combine({'auth_differs': false}) }}"

    - name: steps | authenticate | Emit an Event
      rolecall.ops.event:
        reason: AuthenticationSet
        message: "{{ 'Authentication is on. The root password is in Secret ' ~ store_auth_secret if cr.spec.auth.enabled else 'Authentication is off' }}."
