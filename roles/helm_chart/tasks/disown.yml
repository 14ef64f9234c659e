---
# One that was made before the chart said so has this resource as its owner, and would go with it.
- name: disown | Let go of the objects that Helm is to keep
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    definition: "{{ item }}"
  loop: "{{ __helm_chart_found | rolecall.ops.helm_kept(cr.metadata.uid) }}"
  loop_control:
    label: "{{ item.metadata.name }}"
