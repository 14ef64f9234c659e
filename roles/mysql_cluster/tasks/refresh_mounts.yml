---
# The kubelet refreshes a mounted Secret within about a minute, or at once when the pod changes. start.sh then reloads it.
- name: refresh_mounts | Annotate each pod with the name of the new certificate
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    definition:
      metadata: {annotations: {rolecall.dev/certificate: "{{ (store_system_secret_desired | rolecall.ops.mysql_wanted_access('')).certificate[:12] }}"}}
  loop: "{{ __mysql_lagging }}"
