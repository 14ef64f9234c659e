---
# This is for a cluster whose runs fail, possibly before they reach credentials.yml and the step
# apply_settings. So it uses neither.
- name: renew_certificate | Renew the certificate, and load it into the servers
  block:
    - name: renew_certificate | Read the cluster's objects
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificate | Renew only for a cluster that already exists
      when: store_system_secret is truthy and store_exists
      block:
        - name: renew_certificate | Issue the certificate, if it is due
          ansible.builtin.include_tasks: issue_certificate.yml
          when: cr.spec.tls.secretName is not defined

        - name: renew_certificate | Add the certificate to the contents of the system Secret
          ansible.builtin.set_fact:
            store_system_secret_desired: >-
              {{ store_system_secret if __redis_cluster_certificate | rolecall.ops.certificate_problems
                 else store_system_secret | rolecall.ops.redis_with_certificate(__redis_cluster_certificate) }}
          no_log: true

        - name: renew_certificate | Store the system Secret
          ansible.builtin.include_tasks: store_secrets.yml
          when: store_system_secret_desired != store_system_secret
          vars:
            __redis_cluster_needs_auth_secret: false

        - name: renew_certificate | List the pods
          ansible.builtin.import_tasks: members.yml

        - name: renew_certificate | Make the servers load the certificate
          module_defaults:
            group/rolecall.ops.redis: "{{ __redis_cluster_login }}"
          environment: "{{ __redis_cluster_network_env }}"
          block:
            - name: renew_certificate | Find the reachable servers
              rolecall.ops.redis_node_info:
                nodes: "{{ __redis_cluster_members }}"
                timeout: 2
              register: __redis_cluster_probed

            - name: renew_certificate | Set the TLS files
              rolecall.ops.redis_config:
                nodes: "{{ __redis_cluster_probed.nodes | rolecall.ops.redis_certificate_changes }}"
              register: __redis_cluster_certs_loaded

        - name: renew_certificate | Make the kubelet mount the certificate in the pods that lack it
          ansible.builtin.include_tasks: refresh_mounts.yml
          vars:
            __redis_cluster_lagging: "{{ __redis_cluster_certs_loaded.lagging }}"

        - name: renew_certificate | Schedule the next run in time, even if this one fails too
          rolecall.ops.report:
            requeue_after: >-
              {{ 1 if __redis_cluster_certs_loaded.lagging else (store_timers + backup_timers | default([]) + [3600]) | min }}s
  rescue:
    - name: renew_certificate | Continue with the other steps, and fail at the end
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
