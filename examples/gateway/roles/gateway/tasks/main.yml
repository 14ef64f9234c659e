---
- name: Read the routes and the Services
  ansible.builtin.set_fact:
    __gateway_routes: "{{ query('kubernetes.core.k8s', api_version='examples.rolecall.dev/v1alpha1', kind='Route', **__gateway_namespace) }}"
    __gateway_services: "{{ query('kubernetes.core.k8s', kind='Service', **__gateway_namespace) }}"

- name: Issue and renew certificates
  ansible.builtin.include_tasks: certificates.yml
  when: cr.kind == 'ConfigMap'

- name: Read the certificates
  ansible.builtin.set_fact:
    __gateway_secrets: >-
      {{ query('rolecall.ops.objects', *__gateway_routes | gateway_secret_names, kind='Secret', **__gateway_namespace)
         | flatten(1) | rolecall.ops.secret_texts }}
  no_log: true

- name: Decide which routes are served
  ansible.builtin.set_fact:
    __gateway_plan: "{{ __gateway_routes | gateway_plan(__gateway_services, __gateway_secrets) }}"
  no_log: true

- name: Ask nginx which configuration it runs
  ansible.builtin.uri:
    url: "{{ __gateway_revision_url }}"
    return_content: true
    use_proxy: false
    status_code: [200, 503]
  register: __gateway_running

- name: Reload nginx if its configuration is out of date
  ansible.builtin.include_tasks: reload.yml
  when: __gateway_running.content != __gateway_revision
  vars:
    __gateway_revision: "{{ [__gateway_plan.servers, lookup('ansible.builtin.file', '../templates/nginx.conf.j2')] | to_json | hash('sha256') }}"

- name: Report the Route's status
  rolecall.ops.report:
    ready: "{{ __gateway_status.reason == 'Serving' }}"
    stalled: "{{ __gateway_status.reason in ['InvalidRoute', 'RouteConflict', 'BadCertificate'] }}"
    reason: "{{ __gateway_status.reason }}"
    message: "{{ __gateway_status.message }}"
    requeue_after: "{{ '5s' if __gateway_status.reason == 'RouteConflict' else omit }}"
    status: {url: "{{ __gateway_status.url }}"}
  vars:
    __gateway_status: "{{ __gateway_plan.statuses[cr.metadata.name] }}"
  when: cr.kind == 'Route' and cr.metadata.name in __gateway_plan.statuses
