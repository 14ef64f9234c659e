---
# Every run starts from what is there now and takes at most one step, so it may be stopped after any task.
# Backups are started before it, by roles/store/tasks/main.yml. After a step with a rescue has failed, the others go
# on, and the run fails at its end.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificates first if the runs fail, since a later step may never be reached
  ansible.builtin.include_tasks: renew_certificates.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: Read what exists
  ansible.builtin.import_tasks: read.yml

- name: Keep clients away from copies of the pods, and the data away from Argo CD
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: protect.yml
  when: (store_copied_pods + store_prunable) | length > 0
  vars:
    store_copied_pods: "{{ __etcd_cluster_labelled_pods | rolecall.ops.copied_pods(__etcd_cluster_identity) }}"
    store_prunable: "{{ (__etcd_cluster_all_claims + __etcd_cluster_own_secrets) | rolecall.ops.prunable_by_argo }}"

- name: Switch to data that has been restored
  ansible.builtin.include_tasks: restore/switch.yml
  when: __etcd_cluster_seed is mapping

- name: Check that the volumes are the ones that are meant, and keep the record on them
  ansible.builtin.include_tasks: restore/adopt.yml
  when: not __etcd_cluster_statefulsets or store_record | rolecall.ops.needs_adopting(cr, store_claims)

- name: Take in the spec
  block:
    - name: Check the spec
      ansible.builtin.import_tasks: check.yml

    - name: Provide the certificates and passwords
      ansible.builtin.import_tasks: credentials.yml
  rescue:
    - name: Heal the cluster as it is
      ansible.builtin.include_tasks: keep_last_spec.yml

- name: Operate the members
  module_defaults:
    group/rolecall.ops.etcd:
      namespace: "{{ __etcd_cluster_namespace }}"
      username: rolecall-operator
      password: "{{ __etcd_cluster_system['operator-password'] }}"
      tls: "{{ __etcd_cluster_client_tls if cr.spec.tls.enabled else omit }}"
  block:
    - name: Observe the members, and choose the step that is safe now
      ansible.builtin.import_tasks: observe.yml

    - name: Restore a backup
      ansible.builtin.include_tasks: restore/main.yml
      when: __etcd_cluster_restore.values() | select | list is truthy or __etcd_cluster_requests.restores != store_record.restores | default(none)

    # Before the workloads, so that a new cluster admits no client without it.
    - name: Set the authentication
      block:
        # Not on the block, whose condition Ansible tests again for each included task. This step makes it false.
        - name: Turn it on or off, or change the password
          ansible.builtin.include_tasks: authenticate.yml
          when: __etcd_cluster_plan.leader is mapping and __etcd_cluster_accepted and __etcd_cluster_auth_differs
      rescue:
        - name: Go on with the members, and fail at the end
          ansible.builtin.include_role:
            name: rolecall.ops.store
            tasks_from: defer_failure.yml
        - name: Fail now if no client has been let in yet, since this run would do that
          ansible.builtin.include_role:
            name: rolecall.ops.store
            tasks_from: raise_failures.yml
          when: not __etcd_cluster_members | map(attribute='pod_serves') is any

    - name: Provide a volume and a pod for each member
      ansible.builtin.import_tasks: workloads.yml

    - name: Lead an upgrade through its phases
      when: __etcd_cluster_upgrade.backup is string or __etcd_cluster_upgrade.event is mapping
      block:
        - name: Ask for its backup, or record its progress
          ansible.builtin.include_tasks: upgrade.yml
      rescue:
        - name: Go on with the members, and fail at the end
          ansible.builtin.include_role:
            name: rolecall.ops.store
            tasks_from: defer_failure.yml

    # Each action has a file in steps/. plugins/plugin_utils/etcd/steps.py says when which is safe.
    - name: Take the step
      ansible.builtin.include_tasks: steps/{{ __etcd_cluster_step.action }}.yml
      when: __etcd_cluster_step.action is string

    - name: Report the state of the cluster
      ansible.builtin.import_tasks: report.yml
