---
# For a cluster whose runs fail, perhaps before credentials.yml and configure.yml. So this uses neither.
- name: renew_certificate | Renew it, and load it into the servers
  block:
    - name: renew_certificate | Read what exists
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificate | Leave a new cluster to the other steps
      when: __redis_cluster_stored is truthy and __redis_cluster_old_statefulsets is truthy
      block:
        - name: renew_certificate | Issue it, if it is due
          ansible.builtin.include_tasks: issue_certificate.yml
          when: cr.spec.tls.secretName is not defined

        - name: renew_certificate | Put it beside the passwords
          ansible.builtin.set_fact:
            __redis_cluster_system: >-
              {{ __redis_cluster_stored if __redis_cluster_certificate | rolecall.ops.certificate_problems
                 else __redis_cluster_stored | rolecall.ops.redis_with_certificate(__redis_cluster_certificate) }}
            __redis_cluster_statefulsets: "{{ __redis_cluster_old_statefulsets }}"
            __redis_cluster_settings: "{{ __redis_cluster_stored_settings }}"
          no_log: true

        - name: renew_certificate | Store the system Secret
          ansible.builtin.include_tasks: store_secrets.yml
          when: __redis_cluster_system != __redis_cluster_stored
          vars:
            __redis_cluster_needs_auth_secret: false

        - name: renew_certificate | Have the servers load it
          module_defaults:
            group/rolecall.ops.redis: "{{ __redis_cluster_login }}"
          environment: "{{ __redis_cluster_route }}"
          block:
            - name: renew_certificate | Ask which servers answer
              rolecall.ops.redis_node_info:
                nodes: "{{ __redis_cluster_members_now }}"
                timeout: 2
              register: __redis_cluster_asked

            - name: renew_certificate | Set the files
              rolecall.ops.redis_config:
                nodes: "{{ __redis_cluster_asked.nodes | rolecall.ops.redis_certificate_changes }}"
              register: __redis_cluster_loaded

        - name: renew_certificate | Hurry it into the pods that do not have the files yet
          ansible.builtin.include_tasks: refresh_mounts.yml
          vars:
            __redis_cluster_lagging: "{{ __redis_cluster_loaded.lagging }}"

        - name: renew_certificate | Come back in time, even if this run fails too
          rolecall.ops.report:
            requeue_after: "{{ 1 if __redis_cluster_loaded.lagging else (__redis_cluster_timers + backup_timers | default([]) + [3600]) | min }}s"
  rescue:
    - name: renew_certificate | Go on with the cluster, and fail at the end
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml
