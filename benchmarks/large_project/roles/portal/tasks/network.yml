- name: Parse the annotations
  set_fact:
    parsed_service_annotations: "{{ service_annotations | from_yaml or {} }}"
    parsed_ingress_annotations: "{{ ingress_annotations | from_yaml or {} }}"

- name: Apply the Service
  k8s:
    apply: true
    definition: "{{ lookup('template', 'network/service.yml.j2') }}"
  register: applied_service

- name: List the public hosts
  set_fact:
    public_hosts: "{{ [hostname] + ingress_extra_hosts }}"

- name: Apply the Ingress
  k8s:
    apply: true
    definition: "{{ lookup('template', 'network/ingress.yml.j2') }}"
  when: ingress_type | lower == 'ingress'

- name: Apply the Route
  k8s:
    apply: true
    definition: "{{ lookup('template', 'network/route.yml.j2') }}"
  when: ingress_type | lower == 'route'

- name: Apply the network policy
  k8s:
    apply: true
    definition: "{{ lookup('template', 'network/policy.yml.j2') }}"
  when:
    - network_policy | bool
    - database_is_managed | bool
