---
# This is for a cluster whose runs fail, possibly before they reach credentials.yml.
- name: renew_certificate | Renew the certificate, and have the servers load it
  block:
    - name: renew_certificate | Read the cluster's objects
      ansible.builtin.import_tasks: read.yml
      ignore_errors: true  # noqa: ignore-errors (the task that keeps failing may be in that file)

    - name: renew_certificate | Renew only for a cluster that already exists
      when: store_system_secret is truthy and store_exists
      block:
        - name: renew_certificate | Issue or renew the certificate
          ansible.builtin.include_tasks: issue_certificate.yml
          when: cr.spec.tls.secretName is not defined

        - name: renew_certificate | Add it to the system Secret
          ansible.builtin.set_fact:
            store_system_secret_desired: "{{ store_system_secret | rolecall.ops.mysql_system_secret(__mysql_certificate) }}"
          no_log: true

        - name: renew_certificate | Store the system Secret
          ansible.builtin.include_tasks: store_secrets.yml
          when: store_system_secret_desired != store_system_secret
          vars: {__mysql_needs_auth_secret: false}

        - name: renew_certificate | Have the servers load it
          ansible.builtin.include_tasks: refresh_mounts.yml
          when: store_system_secret_desired != store_system_secret
          vars:
            __mysql_lagging: "{{ store_pods | map(attribute='metadata.name') }}"

        - name: renew_certificate | Update the CA in the Secret that clients connect with
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: connection.yml}
          when: store_connection.is_due
  rescue:
    - name: renew_certificate | Continue with the other steps, and fail at the end
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: defer_failure.yml}
