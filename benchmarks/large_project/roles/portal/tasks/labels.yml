- name: Build the selectors
  set_fact:
    selectors: "{{ selectors | default({}) | combine({item: {'app.kubernetes.io/name': app_name ~ '-' ~ item, 'app.kubernetes.io/component': item}}) }}"
  loop:
    - web
    - worker
    - database

- name: Add the version to the labels
  set_fact:
    versioned_labels: "{{ common_labels | combine({'app.kubernetes.io/version': wanted_version}) }}"

- name: Label this resource
  k8s:
    state: patched
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}"
    definition:
      metadata:
        labels: "{{ common_labels }}"
