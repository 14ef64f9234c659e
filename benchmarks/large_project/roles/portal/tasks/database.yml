- name: Look for the given connection
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ database_secret }}"
  register: given_database
  when: database_secret | length > 0
  no_log: "{{ no_log }}"

- name: Look for the generated connection
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-connection"
  register: generated_database
  no_log: "{{ no_log }}"

- name: Choose the connection
  set_fact:
    database_found: "{{ given_database.resources | default([]) + generated_database.resources }}"
  no_log: "{{ no_log }}"

- name: Generate a connection
  when: not database_found
  block:
    - name: Store a new connection
      k8s:
        apply: true
        definition: "{{ lookup('template', 'secrets/database.yml.j2') }}"
      register: new_database
      no_log: "{{ no_log }}"

    - name: Use the new connection
      set_fact:
        database_found: "{{ [new_database.result] }}"
      no_log: "{{ no_log }}"

- name: Decode the connection
  set_fact:
    database: "{{ database | default({}) | combine({item.key: item.value | b64decode}) }}"
  loop: "{{ database_found[0].data | dict2items }}"
  no_log: "{{ no_log }}"

- name: Note whether the database is ours
  set_fact:
    database_is_managed: "{{ database.type | default('external') == 'managed' }}"
    database_secret_name: "{{ database_found[0].metadata.name }}"

- name: Run the database
  when: database_is_managed | bool
  block:
    - name: Look for its StatefulSet
      k8s_info:
        api_version: apps/v1
        kind: StatefulSet
        namespace: "{{ app_namespace }}"
        name: "{{ app_name }}-database"
      register: installed_database

    - name: Note its major version
      set_fact:
        installed_database_version: "{{ installed_database.resources[0].spec.template.spec.containers[0].image.split(':') | last }}"
      when: installed_database.resources | length > 0

    - name: Refuse another major version
      fail:
        msg: "Export the database before you change its version."
      when: installed_database_version | default(database_image_version) | int != database_image_version | int

    - name: Merge its parameters
      set_fact:
        merged_database_parameters: "{{ default_database_parameters | combine(database_parameters) }}"

    - name: Merge its resources
      set_fact:
        merged_database_resources: "{{ default_resources.database | combine(database_resources, recursive=True) }}"

    - name: Apply its StatefulSet and Service
      k8s:
        apply: true
        definition: "{{ lookup('template', 'database/database.yml.j2') }}"
      register: applied_database

    - name: Read its pods
      k8s_info:
        api_version: v1
        kind: Pod
        namespace: "{{ app_namespace }}"
        label_selectors:
          - "app.kubernetes.io/name={{ app_name }}-database"
      register: database_pods

    - name: Note whether it is ready
      set_fact:
        database_is_ready: "{{ database_pods.resources | selectattr('status.phase', 'equalto', 'Running') | list | length >= database_replicas | int }}"

    - name: Come back when it is
      operator_sdk.util.requeue_after:
        time: 10s
      when: not database_is_ready
