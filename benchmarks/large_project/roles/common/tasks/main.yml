- name: Read the namespace
  kubernetes.core.k8s_info:
    api_version: v1
    kind: Namespace
    name: "{{ ansible_operator_meta.namespace }}"
  register: this_namespace

- name: Detect OpenShift
  set_fact:
    is_openshift: "{{ this_namespace.resources[0].metadata.annotations | default({}) | select('match', 'openshift.io/') | list | length > 0 }}"

- name: Name the platform
  set_fact:
    platform: "{{ is_openshift | bool | ternary('openshift', 'kubernetes') }}"

- name: Show the platform
  debug:
    msg: "Installing {{ product }} {{ ansible_operator_meta.name }} on {{ platform }}"

- name: Read this resource
  kubernetes.core.k8s_info:
    api_version: "{{ api_version }}"
    kind: "{{ kind }}"
    name: "{{ ansible_operator_meta.name }}"
    namespace: "{{ ansible_operator_meta.namespace }}"
  register: this_resource

- name: Keep its status and labels
  set_fact:
    previous_status: "{{ this_resource.resources[0].status | default({}) }}"
    own_labels: "{{ this_resource.resources[0].metadata.labels | default({}) }}"
    passed_labels: {}

- name: Choose the labels to pass on
  set_fact:
    passed_labels: "{{ passed_labels | combine({item.key: item.value}) }}"
  loop: "{{ own_labels | dict2items }}"
  when: item.key in inherited_labels

- name: Build the common labels
  set_fact:
    common_labels: "{{ lookup('template', 'labels.yml.j2') | from_yaml }}"
