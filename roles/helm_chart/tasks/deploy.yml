---
- name: deploy | Install or upgrade the release
  vars:
    # empty_global.json forces an upgrade when only the chart's files have changed. See plugins/filter/helm_plan.py.
    __helm_chart_values_files: >-
      {{ [__helm_chart_values_file.path] + ([role_path ~ '/files/empty_global.json'] if __helm_chart_plan.add_empty_global else []) }}
  block:
    - name: deploy | Refuse a repository that the operator may not use
      ansible.builtin.fail:
        msg: "{{ __helm_chart_url_problem }}"
      when: not helm_chart_path and __helm_chart_url_problem | length > 0
      vars:
        __helm_chart_url_problem: "{{ helm_chart_remote.repository | rolecall.ops.address_problem(helm_chart_allowed_urls, 'repository') }}"

    - name: deploy | Create a private file for the values
      ansible.builtin.tempfile:
        suffix: .json
      register: __helm_chart_values_file
      check_mode: false
      changed_when: false

    # Write JSON, because the module's own YAML would make Helm read the string "y" as true.
    - name: deploy | Write the values file
      ansible.builtin.copy:
        content: "{{ helm_chart_values | to_json(ensure_ascii=false) }}"
        dest: "{{ __helm_chart_values_file.path }}"
        mode: "0600"
      check_mode: false
      changed_when: false

    - name: deploy | Run Helm
      kubernetes.core.helm:
        release_name: "{{ cr.metadata.name }}"
        release_namespace: "{{ cr.metadata.namespace }}"
        chart_ref: "{{ __helm_chart_ref }}"
        chart_repo_url: "{{ __helm_chart_repository }}"
        chart_version: "{{ helm_chart_remote.version | default(omit) }}"
        values_files: "{{ __helm_chart_values_files }}"
        timeout: "{{ helm_chart_timeout }}"
        history_max: 10

    - name: deploy | In a dry run, show the objects that would change
      ansible.builtin.include_tasks: preview.yml
      when: ansible_check_mode

    - name: deploy | Record the deployed revision in status
      rolecall.ops.report:
        status: {release: "{{ __helm_chart_plan.deployed }}"}
  rescue:
    - name: deploy | Fail the run on a transient API error, so that it is retried
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy

    # If Helm did create a revision, the next run retries it or rolls it back.
    - name: deploy | Keep Helm's error if it failed before it created a revision
      ansible.builtin.set_fact:
        __helm_chart_error: "{{ ansible_failed_result.stderr | default(ansible_failed_result.msg, true) | trim }}"
      when: __helm_chart_plan.revision not in (query('kubernetes.core.k8s', **__helm_chart_secret_query) | rolecall.ops.helm_history).revisions

    - name: deploy | Report Helm's error
      rolecall.ops.report:
        stalled: true
        reason: ChartRefused
        message: "{{ __helm_chart_error }}"
        requeue_after: 1m
      when: __helm_chart_error is defined
  always:
    - name: deploy | Remove the values file
      ansible.builtin.file:
        path: "{{ __helm_chart_values_file.path }}"
        state: absent
      when: __helm_chart_values_file.path is defined
      check_mode: false
      changed_when: false
