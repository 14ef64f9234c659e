---
- name: preview | Render the chart
  kubernetes.core.helm_template:
    release_name: "{{ cr.metadata.name }}"
    release_namespace: "{{ cr.metadata.namespace }}"
    chart_ref: "{{ __helm_chart_ref }}"
    chart_repo_url: "{{ __helm_chart_repository }}"
    chart_version: "{{ helm_chart_remote.version | default(omit) }}"
    values_files: "{{ __helm_chart_values_files }}"
    disable_hook: true
  register: __helm_chart_rendered
  check_mode: false
  changed_when: false

- name: preview | Dry-run its objects on the API server
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __helm_chart_new | rolecall.ops.helm_drift([[]] * __helm_chart_new | length, cr.metadata.name, cr.metadata.namespace) }}"
  vars:
    __helm_chart_new: "{{ __helm_chart_rendered.stdout | rolecall.ops.helm_objects }}"
  when: __helm_chart_new | length > 0
