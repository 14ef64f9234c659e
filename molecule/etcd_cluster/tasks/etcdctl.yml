---
# Runs etcdctl in the leader's pod, and registers the result as `etcdctl`.
#   etcdctl_args: its arguments
#   etcdctl_input: its standard input
- name: Read the resource
  kubernetes.core.k8s_info:
    api_version: rolecall.dev/v1alpha1
    kind: EtcdCluster
    namespace: "{{ scenario_namespace }}"
    name: store
  register: __store

- name: Run etcdctl {{ etcdctl_args }}
  ansible.builtin.command:
    cmd: kubectl --namespace {{ scenario_namespace }} exec --stdin {{ __store.resources[0].status.leader }} -- etcdctl {{ etcdctl_args }}
    stdin: "{{ etcdctl_input | default('') }}"
  register: etcdctl
  changed_when: etcdctl_args is match('txn|put|del')
