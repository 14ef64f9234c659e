---
# An object that was created before the chart marked it `helm.sh/resource-policy: keep` is owned by this resource,
# so the garbage collector would delete it.
- name: disown | Remove the owner reference from objects that Helm keeps
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    definition: "{{ item }}"
  loop: "{{ __helm_chart_live | rolecall.ops.helm_disown_patches(cr.metadata.uid) }}"
  loop_control:
    label: "{{ item.metadata.name }}"
