---
# Carries out spec.storage.maxSize. It needs no healthy store and no valid spec, because a larger volume harms neither.
- name: grow_volumes | Compare what each server needs with the size of its volume
  ansible.builtin.set_fact:
    store_volume_plan: "{{ cr | rolecall.ops.volume_plan(store_record, store_server_pvcs | default(store_pvcs), store_volume_needs) }}"
    __store_volume_refusal: null

- name: grow_volumes | Expand the volumes
  block:
    - name: grow_volumes | Find out with a dry run whether they could grow, so that nobody learns that only when they are full
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ store_volume_plan.trial.name }}"
        definition:
          spec: {resources: {requests: {storage: "{{ store_volume_plan.trial.size }}"}}}
      check_mode: true
      changed_when: false
      when: store_volume_plan.trial is mapping and not ansible_check_mode  # a plan would show it as a change

    - name: grow_volumes | Request the new size
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ item }}"
        definition:
          spec: {resources: {requests: {storage: "{{ store_volume_plan.size }}"}}}
      loop: "{{ store_volume_plan.pvcs }}"

    - name: grow_volumes | Emit an Event
      rolecall.ops.event:
        reason: VolumesGrown
        message: "{{ store_volume_plan.message }}"
      when: store_volume_plan.pvcs | length > 0
  rescue:
    - name: grow_volumes | Save the refusal, for the status
      ansible.builtin.set_fact:
        __store_volume_refusal: "{{ ansible_failed_result | rolecall.ops.volume_refusal }}"

- name: grow_volumes | Record the new size, for the volumes that are created later
  ansible.builtin.include_tasks: try_to_remember.yml
  when: store_volume_plan.record is truthy and __store_volume_refusal is none
  vars: {store_changes: "{{ store_volume_plan.record }}"}

- name: grow_volumes | Show the size in the status
  rolecall.ops.report:
    status: {volumeSize: "{{ store_resource.spec.storage.size if 'maxSize' in cr.spec.storage else none }}"}

- name: grow_volumes | Report whether the volumes have room
  ansible.builtin.include_tasks: notice.yml
  vars: {store_notice: "{{ __store_volume_refusal or store_volume_plan.notice }}"}
