---
- name: Lose the first master
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../redis_cluster/tasks/write.yml

    - name: Read the resource
      kubernetes.core.k8s_info:
        api_version: rolecall.dev/v1alpha1
        kind: RedisCluster
        namespace: "{{ scenario_namespace }}"
        name: cache
      register: __cache

    - name: Delete the PVC and the pod of the first shard's master
      ansible.builtin.command:
        cmd: kubectl --namespace {{ scenario_namespace }} delete --timeout=3m pvc/data-{{ master.pod }} pod/{{ master.pod }}
      vars:
        master: "{{ __cache.resources[0].status.shards[0].nodes | selectattr('role', 'eq', 'master') | first }}"
      changed_when: true

    - name: Heal the cluster
      ansible.builtin.include_tasks: ../_shared/apply.yml
