---
# Helm stores each revision of a release in a Secret.
__helm_chart_secret_query:
  kind: Secret
  namespace: "{{ cr.metadata.namespace }}"
  label_selector: owner=helm,name={{ cr.metadata.name }}
__helm_chart_is_oci: "{{ helm_chart_remote.repository | default('') is match('oci://') }}"
__helm_chart_ref: >-
  {{ helm_chart_path or (helm_chart_remote.repository.rstrip('/') ~ '/' if __helm_chart_is_oci else '') ~ helm_chart_remote.name }}
__helm_chart_repository: "{{ omit if helm_chart_path or __helm_chart_is_oci else helm_chart_remote.repository }}"
__helm_chart_chart: >-
  {{ __helm_chart_info.chart if helm_chart_path else {'chart': helm_chart_remote.name, 'version': helm_chart_remote.version, 'digest': ''} }}
__helm_chart_is_ours: "{{ __helm_chart_history.last.chart | default('') == __helm_chart_chart.chart }}"
# Do not even read the objects of another chart's release, because a run adopts any orphaned object that it reads.
__helm_chart_objects: "{{ __helm_chart_history.current.objects | default([]) if __helm_chart_is_ours else [] }}"
