---
- name: uninstall | Uninstall the release, unless it belongs to another chart
  when: __helm_chart_is_ours
  block:
    - name: uninstall | Let Helm remove its objects
      kubernetes.core.helm:
        state: absent
        release_name: "{{ cr.metadata.name }}"
        release_namespace: "{{ cr.metadata.namespace }}"
      when: __helm_chart_history.last.status is not match('uninstall')

    # The module treats a release in this state as uninstalled, even if a pre-delete hook has failed.
    - name: uninstall | Finish an interrupted uninstall
      ansible.builtin.command:
        argv: [helm, uninstall, "{{ cr.metadata.name }}", "--namespace={{ cr.metadata.namespace }}"]
      changed_when: true
      when: __helm_chart_history.last.status is match('uninstall')

- name: uninstall | Clear the saved status, because its revisions no longer exist
  rolecall.ops.report:
    status: {release: null}

- name: uninstall | End the run
  ansible.builtin.meta: end_role
