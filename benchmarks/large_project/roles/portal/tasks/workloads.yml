- name: Apply the account and its rights
  k8s:
    apply: true
    definition: "{{ lookup('template', 'rbac/account.yml.j2') }}"

- name: Apply the configuration
  k8s:
    apply: true
    definition: "{{ lookup('template', item ~ '.yml.j2') }}"
  loop:
    - config/settings
    - config/proxy
    - secrets/credentials
  register: applied_configuration
  no_log: "{{ no_log }}"

- name: Apply the Deployments
  k8s:
    apply: true
    definition: "{{ lookup('template', 'workloads/' ~ item ~ '.yml.j2') }}"
  loop:
    - web
    - worker
  register: applied_deployments

- name: Apply the disruption budget
  k8s:
    template: workloads/budget.yml.j2

- name: Apply the nightly clean-up
  k8s:
    template: workloads/cleanup.yml.j2

- name: Apply the autoscaler
  k8s:
    template: workloads/autoscaler.yml.j2
  when: autoscaling | length > 0

- name: Note whether the pods are replaced
  set_fact:
    is_rolling: "{{ applied_deployments.results | selectattr('changed') | list | length > 0 }}"

- name: Read the web pods
  k8s_info:
    api_version: v1
    kind: Pod
    namespace: "{{ app_namespace }}"
    label_selectors:
      - "app.kubernetes.io/name={{ app_name }}-web"
      - "app.kubernetes.io/version={{ wanted_version }}"
  register: web_pods

- name: Choose a web pod
  set_fact:
    web_pod: "{{ web_pods.resources | rejectattr('metadata.deletionTimestamp', 'defined') | map(attribute='metadata.name') | sort | first | default('') }}"
