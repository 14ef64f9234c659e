---
# Keeps certificates from expiring while runs fail, perhaps before they reach credentials.yml. Members reload
# certificates without a restart.
- name: renew_certificates | Renew the certificates
  block:
    - name: renew_certificates | Read the cluster's objects
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificates | Renew only for a cluster that already exists
      when: __etcd_cluster_system_secret_current is truthy and __etcd_cluster_state_configmap is truthy
      block:
        - name: renew_certificates | Issue the certificates that are due
          ansible.builtin.include_tasks: issue_certificates.yml
          when: cr.spec.tls.secrets is not defined

        - name: renew_certificates | Add the certificates to the system Secret
          ansible.builtin.set_fact:
            __etcd_cluster_system_secret_desired: >-
              {{ __etcd_cluster_system_secret_current if 'spec.tls' in (lookup('ansible.builtin.template', 'problems.j2') or '')
                 else __etcd_cluster_system_secret_current | combine(__etcd_cluster_tls_files) }}
          no_log: true

        - name: renew_certificates | Store the system Secret
          ansible.builtin.include_tasks: store_secrets.yml
          when: __etcd_cluster_system_secret_desired != __etcd_cluster_system_secret_current
          vars:
            __etcd_cluster_needs_auth_secret: false

        # A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
        - name: renew_certificates | Annotate the pods, so that the kubelet refreshes their certificates now
          kubernetes.core.k8s:
            state: patched
            kind: Pod
            namespace: "{{ __etcd_cluster_namespace }}"
            name: "{{ item.name }}"
            definition:
              metadata: {annotations: {rolecall.dev/certificates: "{{ __etcd_cluster_system_secret_desired.certificates }}"}}
          loop: >-
            {{ __etcd_cluster_k8s_state.members | selectattr('uid')
               | rejectattr('certificates', 'eq', __etcd_cluster_system_secret_desired.certificates) }}

        - name: renew_certificates | Requeue for the next renewal, even if this run fails too
          rolecall.ops.report:
            requeue_after: "{{ (__etcd_cluster_requeue_seconds + backup_timers | default([]) + [3600]) | min }}s"
  rescue:
    - name: renew_certificates | Continue, and fail at the end of the run
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: defer_failure.yml
