- name: Look for the given admin password
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ admin_password_secret }}"
  register: given_admin_password
  when: admin_password_secret | length > 0
  no_log: "{{ no_log }}"

- name: Look for the generated admin password
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-admin-password"
  register: generated_admin_password
  no_log: "{{ no_log }}"

- name: Choose the admin password
  set_fact:
    admin_password_found: "{{ given_admin_password.resources | default([]) + generated_admin_password.resources }}"
  no_log: "{{ no_log }}"

- name: Generate the admin password
  when: not admin_password_found
  block:
    - name: Store a new admin password
      k8s:
        template: secrets/generated.yml.j2
      register: new_admin_password
      no_log: "{{ no_log }}"
      vars:
        secret_suffix: admin-password
        secret_key: password

    - name: Use the new admin password
      set_fact:
        admin_password_found: "{{ [new_admin_password.result] }}"
      no_log: "{{ no_log }}"

- name: Keep the admin password
  set_fact:
    admin_password_name: "{{ admin_password_found[0].metadata.name }}"
    admin_password: "{{ admin_password_found[0].data['password'] | b64decode }}"
  no_log: "{{ no_log }}"

- name: Look for the given signing key
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ signing_key_secret }}"
  register: given_signing_key
  when: signing_key_secret | length > 0
  no_log: "{{ no_log }}"

- name: Look for the generated signing key
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-signing-key"
  register: generated_signing_key
  no_log: "{{ no_log }}"

- name: Choose the signing key
  set_fact:
    signing_key_found: "{{ given_signing_key.resources | default([]) + generated_signing_key.resources }}"
  no_log: "{{ no_log }}"

- name: Generate the signing key
  when: not signing_key_found
  block:
    - name: Store a new signing key
      k8s:
        template: secrets/generated.yml.j2
      register: new_signing_key
      no_log: "{{ no_log }}"
      vars:
        secret_suffix: signing-key
        secret_key: key

    - name: Use the new signing key
      set_fact:
        signing_key_found: "{{ [new_signing_key.result] }}"
      no_log: "{{ no_log }}"

- name: Keep the signing key
  set_fact:
    signing_key_name: "{{ signing_key_found[0].metadata.name }}"
    signing_key: "{{ signing_key_found[0].data['key'] | b64decode }}"
  no_log: "{{ no_log }}"

- name: Look for the given broker token
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ broker_token_secret }}"
  register: given_broker_token
  when: broker_token_secret | length > 0
  no_log: "{{ no_log }}"

- name: Look for the generated broker token
  k8s_info:
    api_version: v1
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-broker-token"
  register: generated_broker_token
  no_log: "{{ no_log }}"

- name: Choose the broker token
  set_fact:
    broker_token_found: "{{ given_broker_token.resources | default([]) + generated_broker_token.resources }}"
  no_log: "{{ no_log }}"

- name: Generate the broker token
  when: not broker_token_found
  block:
    - name: Store a new broker token
      k8s:
        template: secrets/generated.yml.j2
      register: new_broker_token
      no_log: "{{ no_log }}"
      vars:
        secret_suffix: broker-token
        secret_key: token

    - name: Use the new broker token
      set_fact:
        broker_token_found: "{{ [new_broker_token.result] }}"
      no_log: "{{ no_log }}"

- name: Keep the broker token
  set_fact:
    broker_token_name: "{{ broker_token_found[0].metadata.name }}"
    broker_token: "{{ broker_token_found[0].data['token'] | b64decode }}"
  no_log: "{{ no_log }}"
