---
- name: volume | Read the claim
  ansible.builtin.set_fact:
    __backup_claims: >-
      {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace,
               resource_name=__backup_destination.claim.name) }}

- name: volume | Stop rather than write to someone else's
  when: >-
    __backup_claims | rolecall.ops.without_labels({'app.kubernetes.io/managed-by': 'rolecall', 'app.kubernetes.io/component': 'backup'}) is truthy
  block:
    - name: volume | Say so
      rolecall.ops.report:
        stalled: true
        reason: NameTaken
        message: >-
          PersistentVolumeClaim {{ __backup_destination.claim.name }} belongs to something else, so no backup is written to it.
          Name a claim in backup.pvc.claimName, which may be this one.
        status: {phase: Pending}
    - name: volume | End the run
      ansible.builtin.meta: end_role

- name: volume | Create it, with no owner
  kubernetes.core.k8s:
    definition:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: "{{ __backup_destination.claim.name }}"
        namespace: "{{ cr.metadata.namespace }}"
        labels: "{{ __backup_claim_labels }}"
        annotations: {rolecall.dev/retain: "true"}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: "{{ omit if __backup_destination.claim.class is none else __backup_destination.claim.class }}"
        resources: {requests: {storage: "{{ __backup_destination.claim.size }}"}}
  when: __backup_claims | length == 0

- name: volume | Grow it
  when: __backup_claims | rolecall.ops.claims_smaller_than(__backup_destination.claim.size) | length > 0
  block:
    - name: volume | Ask for the new size
      kubernetes.core.k8s:
        state: patched
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ __backup_destination.claim.name }}"
        definition:
          spec: {resources: {requests: {storage: "{{ __backup_destination.claim.size }}"}}}
  rescue:
    - name: volume | Go on with the size that it has
      rolecall.ops.event:
        type: Warning
        reason: VolumeCannotGrow
        message: "pvc.size: {{ __backup_destination.claim.name }} could not grow. Set allowVolumeExpansion on its StorageClass."
