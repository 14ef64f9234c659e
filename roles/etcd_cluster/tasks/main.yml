---
# Every run observes the cluster and takes at most one step, so it can be killed after any task. Scheduled backups are
# started earlier, by roles/store/tasks/main.yml. When a block with a rescue fails, the remaining tasks still run, and
# the run fails at its end.
- name: Carry out the deletion policy
  ansible.builtin.include_tasks: delete.yml
  when: cr.metadata.deletionTimestamp is defined

- name: Renew the certificates first if runs are failing, because they may never reach the usual task
  ansible.builtin.include_tasks: renew_certificates.yml
  when: cr.spec.tls.enabled and cr | rolecall.ops.may_be_failing

- name: Read the cluster's objects
  ansible.builtin.import_tasks: read.yml

- name: Take copied pods out of the Service, and protect the data from pruning by Argo CD
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: protect.yml
  when: (store_copied_pods + store_prunable) | length > 0
  vars:
    store_copied_pods: "{{ __etcd_cluster_labelled_pods | rolecall.ops.copied_pods(__etcd_cluster_identity) }}"
    store_prunable: "{{ (__etcd_cluster_all_pvcs + __etcd_cluster_own_secrets) | rolecall.ops.prunable_by_argo }}"

- name: Switch to the restored data
  ansible.builtin.include_tasks: restore/switch.yml
  when: __etcd_cluster_seed is mapping

- name: Check that the PVCs hold the expected data, and store the record on them
  ansible.builtin.include_tasks: check_volumes.yml
  when: not __etcd_cluster_statefulsets or store_record | rolecall.ops.needs_volume_check(cr, store_pvcs)

- name: Validate the spec and prepare the credentials
  block:
    - name: Check the spec
      ansible.builtin.import_tasks: check.yml

    - name: Provide the certificates and passwords
      ansible.builtin.import_tasks: credentials.yml
  rescue:
    - name: Keep the last working pod template and Secrets, and continue with healing and scaling
      ansible.builtin.include_tasks: keep_last_spec.yml

- name: Operate the members
  module_defaults:
    group/rolecall.ops.etcd:
      namespace: "{{ __etcd_cluster_namespace }}"
      username: rolecall-operator
      password: "{{ __etcd_cluster_system_secret_desired['operator-password'] }}"
      tls: "{{ __etcd_cluster_client_tls if cr.spec.tls.enabled else omit }}"
  block:
    - name: Observe the members, and choose the step that is safe now
      ansible.builtin.import_tasks: observe.yml

    - name: Restore a backup
      ansible.builtin.include_tasks: restore/main.yml
      when: __etcd_cluster_restore.values() | select | list is truthy or __etcd_cluster_restore_requests.restores != store_record.restores | default(none)

    # This comes before the workloads, so that a new cluster admits no client until authentication is on.
    - name: Configure authentication
      block:
        # The condition is not on the block: Ansible would test it again for each included task, and they make it
        # false.
        - name: Turn authentication on or off, or change the password
          ansible.builtin.include_tasks: authenticate.yml
          when: __etcd_cluster_plan.leader is mapping and __etcd_cluster_spec_valid and __etcd_cluster_auth_differs
      rescue:
        - name: Continue, and fail at the end of the run
          ansible.builtin.include_role:
            name: rolecall.ops.store
            tasks_from: defer_failure.yml
        - name: Fail now if no client has been admitted yet, because this run would admit them
          ansible.builtin.include_role:
            name: rolecall.ops.store
            tasks_from: raise_failures.yml
          when: not __etcd_cluster_members | map(attribute='pod_serves') is any

    - name: Provide a PVC and a StatefulSet for each member
      ansible.builtin.import_tasks: workloads.yml

    - name: Advance an upgrade
      when: __etcd_cluster_upgrade.backup is string or __etcd_cluster_upgrade.event is mapping
      block:
        - name: Create the upgrade's backup, or emit an Event for its new phase
          ansible.builtin.include_tasks: upgrade.yml
      rescue:
        - name: Continue, and fail at the end of the run
          ansible.builtin.include_role:
            name: rolecall.ops.store
            tasks_from: defer_failure.yml

    # Each action has a file in steps/. plugins/plugin_utils/etcd/steps.py chooses the action.
    - name: Take the step
      ansible.builtin.include_tasks: steps/{{ __etcd_cluster_step.action }}.yml
      when: __etcd_cluster_step.action is string

    - name: Report the state of the cluster
      ansible.builtin.import_tasks: report.yml
