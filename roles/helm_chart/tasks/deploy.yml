---
- name: deploy | Hand the chart to Helm
  vars:
    __helm_chart_files: "{{ [__helm_chart_file.path] + ([role_path ~ '/files/nudge.json'] if __helm_chart_plan.nudge else []) }}"
  block:
    - name: deploy | Refuse a repository that the operator may not use
      ansible.builtin.fail:
        msg: "{{ __helm_chart_problem }}"
      when: not helm_chart_path and __helm_chart_problem | length > 0
      vars:
        __helm_chart_problem: "{{ helm_chart_remote.repository | rolecall.ops.address_problem(helm_chart_allowed_urls, 'repository') }}"

    - name: deploy | Make a private file
      ansible.builtin.tempfile:
        suffix: .json
      register: __helm_chart_file
      check_mode: false
      changed_when: false

    # As JSON. In the YAML that the module would write, Helm reads the text "y" as true.
    - name: deploy | Write the values into it
      ansible.builtin.copy:
        content: "{{ helm_chart_values | to_json(ensure_ascii=false) }}"
        dest: "{{ __helm_chart_file.path }}"
        mode: "0600"
      check_mode: false
      changed_when: false

    - name: deploy | Make the revision
      kubernetes.core.helm:
        release_name: "{{ cr.metadata.name }}"
        release_namespace: "{{ cr.metadata.namespace }}"
        chart_ref: "{{ __helm_chart_ref }}"
        chart_repo_url: "{{ __helm_chart_repository }}"
        chart_version: "{{ helm_chart_remote.version | default(omit) }}"
        values_files: "{{ __helm_chart_files }}"
        timeout: "{{ helm_chart_timeout }}"
        history_max: 10

    - name: deploy | Show a plan what that would change
      ansible.builtin.include_tasks: preview.yml
      when: ansible_check_mode

    - name: deploy | Note what it was made from
      rolecall.ops.report:
        status: {release: "{{ __helm_chart_plan.deployed }}"}
  rescue:
    - name: deploy | Try again if the API server only had a bad moment
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy

    - name: deploy | See whether Helm refused before it changed anything. If not, the next run deals with the revision
      ansible.builtin.set_fact:
        __helm_chart_refused: "{{ ansible_failed_result.stderr | default(ansible_failed_result.msg, true) | trim }}"
      when: __helm_chart_plan.revision not in (query('kubernetes.core.k8s', **__helm_chart_stored) | rolecall.ops.helm_history).revisions

    - name: deploy | Say why
      rolecall.ops.report:
        stalled: true
        reason: ChartRefused
        message: "{{ __helm_chart_refused }}"
        requeue_after: 1m
      when: __helm_chart_refused is defined
  always:
    - name: deploy | Remove the file
      ansible.builtin.file:
        path: "{{ __helm_chart_file.path }}"
        state: absent
      when: __helm_chart_file.path is defined
      check_mode: false
      changed_when: false
