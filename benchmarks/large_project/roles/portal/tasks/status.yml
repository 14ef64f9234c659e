- name: Read the Deployments
  k8s_info:
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ app_namespace }}"
    label_selectors:
      - "app.kubernetes.io/part-of={{ app_name }}"
  register: deployments

- name: Count the ready pods
  set_fact:
    ready_pods: "{{ ready_pods | default({}) | combine({item.metadata.labels['app.kubernetes.io/component']: item.status.readyReplicas | default(0)}) }}"
  loop: "{{ deployments.resources }}"
  loop_control:
    label: "{{ item.metadata.name }}"

- name: Report the secrets
  operator_sdk.util.k8s_status:
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    name: "{{ app_name }}"
    namespace: "{{ app_namespace }}"
    status:
      adminUser: "{{ admin_user }}"
      adminPasswordSecret: "{{ admin_password_name }}"
      signingKeySecret: "{{ signing_key_name }}"
      databaseSecret: "{{ database_secret_name }}"

- name: Report the version
  operator_sdk.util.k8s_status:
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    name: "{{ app_name }}"
    namespace: "{{ app_namespace }}"
    status:
      version: "{{ wanted_version }}"
      image: "{{ server_image_ref }}"

- name: Report the pods
  operator_sdk.util.k8s_status:
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    name: "{{ app_name }}"
    namespace: "{{ app_namespace }}"
    status:
      readyPods: "{{ ready_pods }}"

- name: Report the address
  operator_sdk.util.k8s_status:
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    name: "{{ app_name }}"
    namespace: "{{ app_namespace }}"
    status:
      url: "{{ public_url }}"
  when: ingress_type | lower != 'none'
