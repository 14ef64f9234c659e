---
- name: configure | Apply the users, settings and certificates
  block:
    - name: configure | Set the users and their passwords
      rolecall.ops.redis_acl:
        nodes: "{{ __redis_cluster_plan.grant }}"
        lines: "{{ __redis_cluster_system['users.acl'].splitlines() }}"
      when: __redis_cluster_plan.grant | length > 0

    - name: configure | Record the new users
      rolecall.ops.event:
        reason: UsersUpdated
        message: Updated the users and passwords, without a restart.
      when: __redis_cluster_plan.grant | selectattr('outdated') | length > 0

    - name: configure | Set what a running server allows
      rolecall.ops.redis_config:
        nodes: "{{ __redis_cluster_plan.configure }}"
      when: __redis_cluster_plan.configure | length > 0
      register: __redis_cluster_configured

    - name: configure | Record the new settings
      rolecall.ops.event:
        reason: SettingsApplied
        message: Applied {{ __redis_cluster_configured.applied | join(', ') }}, without a restart.
      when: __redis_cluster_configured.applied | default([]) | length > 0

    # A kubelet refreshes a mounted Secret within a minute or so, or at once when the pod changes.
    - name: configure | Hurry the new certificate into the pods
      kubernetes.core.k8s:
        state: patched
        kind: Pod
        namespace: "{{ __redis_cluster_namespace }}"
        name: "{{ item }}"
        definition:
          metadata: {annotations: {rolecall.dev/certificate: "{{ __redis_cluster_system['tls-current'] }}"}}
      loop: "{{ __redis_cluster_configured.lagging | default([]) }}"
  rescue:
    - name: configure | Fail, unless that would hold up healing
      ansible.builtin.fail:
        msg: "{{ ansible_failed_task.name }}: {{ ansible_failed_result.msg }}"
      when: __redis_cluster_healing_steps | map('extract', __redis_cluster_plan) | flatten | length == 0

    - name: configure | Note the failure
      ansible.builtin.include_tasks: step_failed.yml

    - name: configure | Heal, and end the run
      ansible.builtin.include_tasks: heal.yml

- name: configure | Observe the result
  ansible.builtin.import_tasks: observe.yml
