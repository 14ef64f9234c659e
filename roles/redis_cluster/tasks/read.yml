---
- name: read | Read the objects that every Redis has
  ansible.builtin.include_role: {name: rolecall.ops.redis_server, tasks_from: read.yml}

# Clients are redirected to names instead of pod IPs if they must verify a certificate, or are outside Kubernetes.
- name: read | Find the name that each pod announces
  ansible.builtin.set_fact:
    __redis_cluster_hostnames: >-
      {{ redis_server_layout | rolecall.ops.redis_hostnames(
           cr.metadata.name, store_services if cr.spec.externalAccess.enabled else [], redis_server_pod_domain)
         if cr.spec.tls.enabled or cr.spec.externalAccess.enabled else {} }}
