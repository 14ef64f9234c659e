- name: Trust a bundle of certificates
  when: ca_bundle_secret | length > 0
  block:
    - name: Read the bundle
      k8s_info:
        api_version: v1
        kind: Secret
        namespace: "{{ app_namespace }}"
        name: "{{ ca_bundle_secret }}"
      register: ca_bundle
      no_log: "{{ no_log }}"

    - name: Note its checksum
      set_fact:
        ca_bundle_checksum: "{{ ca_bundle.resources[0].data | to_json | hash('sha1') }}"
      no_log: "{{ no_log }}"

- name: Sign in with LDAP
  when: ldap_secret | length > 0
  block:
    - name: Read the LDAP account
      k8s_info:
        api_version: v1
        kind: Secret
        namespace: "{{ app_namespace }}"
        name: "{{ ldap_secret }}"
      register: ldap_account
      no_log: "{{ no_log }}"

    - name: Keep the LDAP settings
      set_fact:
        ldap_settings: "{{ {'ldap_url': ldap_account.resources[0].data.url | b64decode} }}"
      no_log: "{{ no_log }}"

- name: Send mail
  when: smtp_secret | length > 0
  block:
    - name: Read the mail account
      k8s_info:
        api_version: v1
        kind: Secret
        namespace: "{{ app_namespace }}"
        name: "{{ smtp_secret }}"
      register: smtp_account
      no_log: "{{ no_log }}"

    - name: Keep the mail settings
      set_fact:
        smtp_settings: "{{ {'smtp_host': smtp_account.resources[0].data.host | b64decode} }}"
      no_log: "{{ no_log }}"
