---
# Keeps `member`, which remove_member.yml has marked but not removed. The next run puts it back in the client Service.
- name: steps | cancel_removal | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: cancel_removal
      reason: Configuring
      message: Keeping {{ member.name }}, whose removal was called off.

- name: steps | cancel_removal | Keep the member
  when: store_step_allowed
  block:
    - name: steps | cancel_removal | Clear the mark on the PVC
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: data-{{ member.name }}
        definition:
          metadata: {annotations: {rolecall.dev/removed: null}}
