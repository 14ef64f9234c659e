- name: Scale the workloads to zero
  k8s_scale:
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-{{ item }}"
    replicas: 0
    wait: false
  loop:
    - web
    - worker
  when: is_installed
