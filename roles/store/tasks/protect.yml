---
- name: protect | Keep clients away from copies of the pods, and the data away from Argo CD
  block:
    # With the store's labels, a copy is behind its Services and counts in its disruption budget.
    - name: protect | Take each copy of a pod out of the Services
      kubernetes.core.k8s:
        state: patched
        kind: Pod
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
        definition:
          metadata: {labels: {app.kubernetes.io/component: copy}}
      loop: "{{ store_copied_pods }}"

    - name: protect | Record that
      rolecall.ops.event:
        type: Warning
        reason: PodCopyRelabelled
        message: >-
          {{ store_copied_pods | join(', ') }} is a copy of one of the store's pods, and no member. Its label
          app.kubernetes.io/component is now copy, so that it gets no clients.
      when: store_copied_pods | length > 0

    # They have the instance label and no owner, which is what Argo CD prunes.
    - name: protect | Mark the volume claims and Secrets as never to be pruned
      kubernetes.core.k8s:
        state: patched
        kind: "{{ item.kind }}"
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item.name }}"
        definition:
          metadata:
            annotations:
              argocd.argoproj.io/sync-options: Prune=false,Delete=false
              argocd.argoproj.io/compare-options: IgnoreExtraneous
        hidden_fields: [data, metadata.annotations]
      loop: "{{ store_prunable }}"
  rescue:
    - name: protect | Go on with the store, and fail at the end
      ansible.builtin.import_tasks: defer_failure.yml
