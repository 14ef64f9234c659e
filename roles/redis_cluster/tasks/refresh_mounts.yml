---
# A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
- name: refresh_mounts | Annotate each pod with the name of the new certificate
  kubernetes.core.k8s:
    state: patched
    kind: Pod
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ item }}"
    definition:
      metadata: {annotations: {rolecall.dev/certificate: "{{ __redis_cluster_system['tls-current'] }}"}}
  loop: "{{ __redis_cluster_lagging }}"
