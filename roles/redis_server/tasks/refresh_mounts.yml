---
# The kubelet refreshes a mounted Secret within about a minute, or immediately when the pod changes.
- name: refresh_mounts | Annotate each pod with the name of the new certificate
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    definition:
      metadata: {annotations: {rolecall.dev/certificate: "{{ store_system_secret_desired['tls-current'] }}"}}
  loop: "{{ __redis_server_lagging }}"
