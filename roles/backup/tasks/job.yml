---
- name: job | Look at the Job
  ansible.builtin.import_tasks: observe_job.yml

- name: job | Work out what it should be
  ansible.builtin.set_fact:
    __backup_manifest: >-
      {{ lookup('ansible.builtin.template', 'job.yml.j2') | from_yaml
         | rolecall.ops.override_pod(__backup_placement, backup_job.cluster.spec.backup.podTemplate | default({})) }}
    __backup_missing: >-
      {{ (lookup('ansible.builtin.template', 'missing.j2') or '').splitlines() | select | join(' ')
         if backup_job_state.phase in ['Absent', 'Waiting'] else '' }}
  vars:
    __backup_servers: "{{ backup_job.cluster.spec.podTemplate.spec | default({}) }}"
    __backup_placement:
      spec: >-
        {{ __backup_servers | dict2items | selectattr('key', 'in', __backup_inherited) | items2dict
           | combine({'affinity': {'nodeAffinity': __backup_servers.affinity.nodeAffinity}} if __backup_servers.affinity.nodeAffinity is defined else {}) }}

- name: job | Replace one that is outdated, has lost its result, or failed before the last edit
  when:
    - backup_job_state.phase not in ['Absent', 'Ending'] and backup_job_state.foreign is not defined
    - >-
      backup_job_state.phase == 'Lost'
      or backup_job_state.checksum != __backup_manifest.spec.template.metadata.annotations['rolecall.dev/template-checksum']
      or (backup_job_state.phase == 'Failed' and backup_job_state.generation != cr.metadata.generation)
  block:
    - name: job | Delete it
      ansible.builtin.import_tasks: remove_job.yml
    - name: job | See it go
      ansible.builtin.set_fact:
        backup_job_state: {phase: Ending, message: The Job is being replaced., stuck: false}

- name: job | Say what it lacks
  ansible.builtin.set_fact:
    backup_job_state: {phase: Waiting, message: "{{ __backup_missing }}", stuck: true}
  when: __backup_missing | length > 0

- name: job | Create it
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __backup_manifest }}"
  when: backup_job_state.phase == 'Absent'
