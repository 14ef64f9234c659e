- name: Check the request
  include_tasks: validate.yml

- name: Look for an installed portal
  k8s_info:
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ app_namespace }}"
    name: "{{ app_name }}-web"
  register: installed_web

- name: Note the installed version
  set_fact:
    installed_version: "{{ previous_status.version | default('') }}"
    is_installed: "{{ installed_web.resources | length > 0 }}"

- name: Stop the workloads
  include_tasks: pause.yml
  when: paused | bool

- name: Install or upgrade
  include_tasks: install.yml
  when:
    - not paused | bool
    - auto_upgrade | bool or not is_installed

- name: Record the finished run
  k8s:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "{{ app_name }}-done"
        namespace: "{{ app_namespace }}"
        labels: {tick: "t{{ tick }}"}
