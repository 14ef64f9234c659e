---
- name: job | Read the Job's state
  ansible.builtin.import_tasks: observe_job.yml

- name: job | Render the Job
  ansible.builtin.set_fact:
    __backup_rendered: >-
      {{ lookup('ansible.builtin.template', 'job.yml.j2') | from_yaml
         | rolecall.ops.merge_pod({'spec': {'template': {'spec': __backup_scratch}}}) }}
  vars:
    __backup_scratch: >-
      {{ lookup('ansible.builtin.template', __backup_driver.folder ~ '/scratch.yml.j2',
                template_vars={'job': backup_job, 'security_context': __backup_security_context}) | from_yaml
         if __backup_driver.jobs[backup_job.purpose].scratch | default(false) else {} }}

- name: job | Fit the Job's pod to the spec, and check it and the objects that it needs
  ansible.builtin.set_fact:
    # The pod is fitted before its checksum is taken, so that a new registry or pull secret replaces a Job that waits.
    __backup_manifest: >-
      {{ __backup_rendered
         | rolecall.ops.with_job_resources(backup_job.cluster, __backup_driver.jobs[backup_job.purpose].copies_values | default(false))
         | rolecall.ops.fit_pod(rolecall_cluster | default({}), __backup_default_images)
         | rolecall.ops.override_pod(__backup_placement, __backup_override) }}
    __backup_job_problems: >-
      {{ ((lookup('ansible.builtin.template', 'missing.j2') or '').splitlines()
          + __backup_override | rolecall.ops.job_pod_problems(__backup_rendered_init_containers)) | select | join(' ')
         if backup_job_state.phase in ['Absent', 'Waiting'] else '' }}
  vars:
    __backup_rendered_init_containers: "{{ __backup_rendered.spec.template.spec.initContainers | default([]) | map(attribute='name') | list }}"
    __backup_override: >-
      {{ backup_job.cluster.spec.backup.podTemplate | default({})
         | rolecall.ops.without_init_containers(__backup_driver.init_containers | difference(__backup_rendered_init_containers)) }}
    __backup_server_pod_spec: "{{ backup_job.cluster.spec.podTemplate.spec | default({}) }}"
    __backup_default_images: >-
      {{ [backup_job.server.image] | difference([backup_job.cluster.spec.image | default('')]
           + __backup_server_pod_spec.containers | default([], true) | map(attribute='image', default='') | list)
         if 'server' in backup_job else [] }}
    __backup_placement:
      metadata: {annotations: "{{ __backup_mesh_annotations }}"}
      spec: >-
        {{ __backup_server_pod_spec | dict2items | selectattr('key', 'in', __backup_inherited_pod_fields) | items2dict
           | combine({'affinity': {'nodeAffinity': __backup_server_pod_spec.affinity.nodeAffinity}}
                     if __backup_server_pod_spec.affinity.nodeAffinity is defined else {}) }}

- name: job | Replace a Job that is outdated, has lost its result, or failed before the last edit
  when:
    - backup_job_state.phase not in ['Absent', 'Ending'] and backup_job_state.foreign is not defined
    - >-
      backup_job_state.phase == 'Lost'
      or backup_job_state.checksum != __backup_manifest.spec.template.metadata.annotations['rolecall.dev/template-checksum']
      or (backup_job_state.phase == 'Failed' and backup_job_state.generation != cr.metadata.generation)
  block:
    - name: job | Delete the old Job
      ansible.builtin.import_tasks: remove_job.yml
    - name: job | Wait for the old Job to be deleted
      ansible.builtin.set_fact:
        backup_job_state: {phase: Ending, message: The Job is being replaced., stuck: false}

- name: job | Wait until the problems are fixed
  ansible.builtin.set_fact:
    backup_job_state: {phase: Waiting, message: "{{ __backup_job_problems }}", stuck: true}
  when: __backup_job_problems | length > 0

- name: job | Wait while the PVC is being replaced, because it may lack files
  ansible.builtin.set_fact:
    backup_job_state:
      phase: Waiting
      stuck: false
      requeue_after: 30s
      message: >-
        PVC {{ backup_job.source.pvc.claimName }} is being moved to another node: see the {{ __backup_driver.kinds.volume }} of that name.
        If the move is stuck, a restore can name PVC {{ backup_job.source.pvc.claimName }}-move in pvc.claimName. It has every backup.
  when:
    - backup_job_state.phase in ['Absent', 'Waiting'] and 'pvc' in backup_job.source and backup_job.purpose not in ['send', 'receive']
    - >-
      query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, resource_name=backup_job.source.pvc.claimName ~ '-move')
      | rolecall.ops.backup_move_phase == 'copied'

- name: job | Create the Job, unless Kubernetes refuses it
  when: backup_job_state.phase == 'Absent'
  block:
    - name: job | Create the Job
      kubernetes.core.k8s:
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ {'metadata': __backup_metadata, 'spec': {'template': {'metadata': __backup_metadata}}} | combine(__backup_manifest, recursive=true) }}"
      vars:
        __backup_metadata: "{{ backup_job.metadata | default({}) }}"
  rescue:
    - name: job | Wait until Kubernetes accepts the Job
      ansible.builtin.include_tasks: refused.yml
      vars:
        backup_refused_object: the Job
