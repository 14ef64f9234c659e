---
# The kubelet refreshes a mounted Secret within about a minute, or immediately when the pod changes.
- name: refresh_mounts | Annotate each pod with the name of the new certificate
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ item }}"
    definition:
      metadata: {annotations: {rolecall.dev/certificate: "{{ __redis_cluster_system_secret_desired['tls-current'] }}"}}
  loop: "{{ __redis_cluster_lagging }}"
