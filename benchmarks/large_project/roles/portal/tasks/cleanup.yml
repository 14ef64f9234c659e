- name: Remove the Deployment of versions before 5
  k8s:
    state: absent
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}"

- name: Remove the autoscaler
  k8s:
    state: absent
    api_version: autoscaling/v2
    kind: HorizontalPodAutoscaler
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-web"
  when: autoscaling | length == 0

- name: Remove the Ingress
  k8s:
    state: absent
    api_version: networking.k8s.io/v1
    kind: Ingress
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}"
  when: ingress_type | lower != 'ingress'

- name: Let the secrets outlive this resource
  k8s:
    state: patched
    kind: Secret
    namespace: "{{ app_namespace }}"
    name: "{{ item }}"
    definition: {metadata: {ownerReferences: null}}
  loop:
    - "{{ admin_password_name }}"
    - "{{ signing_key_name }}"
    - "{{ database_secret_name }}"
  when: keep_secrets | bool
  no_log: "{{ no_log }}"
