---
- name: uninstall | Uninstall it, unless it is that of another chart
  when: __helm_chart_is_ours
  block:
    - name: uninstall | Let Helm remove its objects
      kubernetes.core.helm:
        state: absent
        release_name: "{{ cr.metadata.name }}"
        release_namespace: "{{ cr.metadata.namespace }}"
      when: __helm_chart_history.last.status is not match('uninstall')

    # The module takes that for done, even if a hook before the deletion has failed.
    - name: uninstall | Finish an uninstall that was cut short
      ansible.builtin.command:
        argv: [helm, uninstall, "{{ cr.metadata.name }}", "--namespace={{ cr.metadata.namespace }}"]
      changed_when: true
      when: __helm_chart_history.last.status is match('uninstall')

- name: uninstall | Forget the saved status, which is about revisions that are gone
  rolecall.ops.report:
    status: {release: null}

- name: uninstall | End the run
  ansible.builtin.meta: end_role
