---
# Acts on store_connection. The servers work without this Secret, so a failure here does not stop the run.
- name: connection | Keep the Secret NAME-connection current
  block:
    - name: connection | Store the address, the login and the certificates that clients need
      kubernetes.core.k8s:
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ store_connection.manifest }}"
        apply: true
        server_side_apply: "{{ store_server_side_apply }}"
      when: store_connection.manifest is not none
      no_log: true

    - name: connection | Name the Secret in status.binding, or say that its name is taken
      rolecall.ops.report:
        status: "{{ store_connection.status }}"
        conditions: "{{ store_connection.conditions }}"
  rescue:
    - name: connection | Continue, and fail at the end of the run
      ansible.builtin.import_tasks: defer_failure.yml
