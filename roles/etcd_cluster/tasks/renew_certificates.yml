---
# Keeps certificates from expiring while runs fail, perhaps before they reach credentials.yml. Members reload
# certificates without a restart.
- name: renew_certificates | Renew the certificates
  block:
    - name: renew_certificates | Read the cluster's objects
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificates | Renew only for a cluster that already exists
      when: store_system_secret is truthy and store_exists
      block:
        - name: renew_certificates | Start from the stored system Secret
          ansible.builtin.set_fact:
            store_system_secret_desired: "{{ store_system_secret }}"
          no_log: true

        - name: renew_certificates | Add the certificates that are due
          ansible.builtin.include_tasks: certificates.yml
          when: "'spec.tls' not in (lookup('ansible.builtin.template', 'problems.j2') or '')"

        - name: renew_certificates | Store the system Secret
          ansible.builtin.include_tasks: store_secrets.yml
          when: store_system_secret_desired != store_system_secret
          vars:
            __etcd_cluster_needs_auth_secret: false

        # A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
        - name: renew_certificates | Annotate the pods, so that the kubelet refreshes their certificates now
          kubernetes.core.k8s:
            state: patched
            kind: Pod
            namespace: "{{ cr.metadata.namespace }}"
            name: "{{ item.name }}"
            definition:
              metadata: {annotations: {rolecall.dev/certificates: "{{ store_system_secret_desired.certificates }}"}}
          loop: >-
            {{ __etcd_cluster_k8s.members | selectattr('uid')
               | rejectattr('certificates', 'eq', store_system_secret_desired.certificates) }}

        - name: renew_certificates | Give clients the new certificates
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
          when: store_connection.is_due

        - name: renew_certificates | Requeue for the next renewal, even if this run fails too
          rolecall.ops.report:
            requeue_after: "{{ (store_timers + backup_timers | default([]) + [3600]) | min }}s"
  rescue:
    - name: renew_certificates | Continue, and fail at the end of the run
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
