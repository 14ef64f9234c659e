- name: Name the claim for uploads
  set_fact:
    uploads_claim: "{{ uploads_existing_claim | default(app_name ~ '-uploads', true) }}"

- name: Apply the claim for uploads
  k8s:
    apply: true
    definition: "{{ lookup('template', 'storage/uploads.yml.j2') }}"
  when:
    - uploads_persistence | bool
    - uploads_existing_claim | length == 0

- name: Keep uploads on the claim
  set_fact:
    uploads_volume: {name: uploads, persistentVolumeClaim: {claimName: "{{ uploads_claim }}"}}
  when: uploads_persistence | bool

- name: Keep uploads in the pod
  set_fact:
    uploads_volume: {name: uploads, emptyDir: {}}
  when: not uploads_persistence | bool
