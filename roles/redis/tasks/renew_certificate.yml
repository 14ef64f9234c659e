---
# This is for a store whose runs fail, possibly before they reach credentials.yml and the step
# apply_settings. So it uses neither.
- name: renew_certificate | Renew the certificate, and load it into the servers
  block:
    - name: renew_certificate | Read the store's objects
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificate | Renew only for a store that already exists
      when: store_system_secret is truthy and store_exists
      block:
        - name: renew_certificate | Renew the certificate, and store it
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: renew_certificate.yml}

        - name: renew_certificate | List the pods
          ansible.builtin.import_tasks: members.yml

        - name: renew_certificate | Find the reachable servers
          module_defaults:
            group/rolecall.ops.redis: "{{ redis_server_login }}"
          environment: "{{ redis_server_network_env }}"
          rolecall.ops.redis_server_info:
            nodes: "{{ redis_server_members }}"
            timeout: 2
          register: redis_server_probed

        - name: renew_certificate | Make the servers load the certificate
          ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: load_certificate.yml}
  rescue:
    - name: renew_certificate | Continue with the other steps, and fail at the end
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
