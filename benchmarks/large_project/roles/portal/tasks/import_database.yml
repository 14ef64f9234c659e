- name: Read the old connection
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ migrate_from_secret }}"
  register: old_database
  no_log: "{{ no_log }}"

- name: Copy the data
  k8s_exec:
    namespace: "{{ app_namespace }}"
    pod: "{{ app_name }}-database-0"
    command: import-database {{ old_database.resources[0].data.host | b64decode | quote }}
  when: previous_status.importedFrom is not defined
  no_log: "{{ no_log }}"

- name: Report the import
  operator_sdk.util.k8s_status:
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    name: "{{ app_name }}"
    namespace: "{{ app_namespace }}"
    status:
      importedFrom: "{{ migrate_from_secret }}"
