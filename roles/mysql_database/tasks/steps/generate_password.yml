---
- name: steps | generate_password | Choose the password
  ansible.builtin.set_fact:
    __mysql_database_passwords: "{{ __mysql_database_passwords | combine({'wanted': 16 | rolecall.ops.new_password}) }}"
  no_log: true

- name: steps | generate_password | Store it, before any server has it
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: Secret
      metadata:
        name: "{{ __mysql_database_names.password_secret }}"
        namespace: "{{ cr.metadata.namespace }}"
        labels: "{{ __mysql_database_labels }}"
        annotations: {rolecall.dev/retain: "true"}
      data: {password: "{{ __mysql_database_passwords.wanted | b64encode }}"}
    hidden_fields: [data]
  no_log: true
