---
# For a cluster whose runs fail, perhaps before credentials.yml. Members load new certificates by themselves.
- name: renew_certificates | Renew them
  block:
    - name: renew_certificates | Read what exists
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificates | Leave a new cluster to the other steps
      when: __etcd_cluster_stored is truthy and __etcd_cluster_record is truthy
      block:
        - name: renew_certificates | Issue those that are due
          ansible.builtin.include_tasks: issue_certificates.yml
          when: cr.spec.tls.secrets is not defined

        - name: renew_certificates | Put them beside the passwords
          ansible.builtin.set_fact:
            __etcd_cluster_system: >-
              {{ __etcd_cluster_stored if 'spec.tls' in (lookup('ansible.builtin.template', 'problems.j2') or '')
                 else __etcd_cluster_stored | combine(__etcd_cluster_tls_files) }}
          no_log: true

        - name: renew_certificates | Store the system Secret
          ansible.builtin.include_tasks: store_secrets.yml
          when: __etcd_cluster_system != __etcd_cluster_stored
          vars:
            __etcd_cluster_needs_auth_secret: false

        # A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
        - name: renew_certificates | Hurry them into the pods
          kubernetes.core.k8s:
            state: patched
            kind: Pod
            namespace: "{{ __etcd_cluster_namespace }}"
            name: "{{ item.name }}"
            definition:
              metadata: {annotations: {rolecall.dev/certificates: "{{ __etcd_cluster_system.certificates }}"}}
          loop: "{{ __etcd_cluster_roster.members | selectattr('uid') | rejectattr('certificates', 'eq', __etcd_cluster_system.certificates) }}"

        - name: renew_certificates | Come back in time, even if this run fails too
          rolecall.ops.report:
            requeue_after: "{{ (__etcd_cluster_timers + backup_timers | default([]) + [3600]) | min }}s"
  rescue:
    - name: renew_certificates | Go on with the cluster, and fail at the end
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml
