---
# The next run gives these instances the spec's StatefulSet, which makes their pods outdated.
- name: mark_release | Write the spec's release on their PVCs
  kubernetes.core.k8s:
    state: patched
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: data-{{ item }}
    definition:
      metadata: {annotations: {rolecall.dev/release: "{{ __mysql_settings.release }}"}}
  loop: "{{ __mysql_marked }}"
