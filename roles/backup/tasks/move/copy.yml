---
# Copies every file of the PVC __backup_copy.from to __backup_copy.to, and sets __backup_copy_state. A Job that has failed
# goes away after a minute, and is then created again.
- name: move | copy | Keep the objects of this copy
  ansible.builtin.set_fact:
    __backup_copy_name: "{{ __backup_copy.to.copy_name }}"

- name: move | copy | Copy the files
  vars:
    __backup_copy_labels: {rolecall.dev/copy: "{{ __backup_copy_name }}"}
    __backup_tolerant_store: >-
      {{ __backup_guarded_store | combine({'spec': {'backup': {'podTemplate': {'spec': {'tolerations': __backup_cordon_tolerations}}}}}, recursive=true) }}
  block:
    - name: move | copy | Create the Service, and what protects the two Jobs
      kubernetes.core.k8s:
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ lookup('ansible.builtin.template', 'copy.yml.j2') | from_yaml }}"

    - name: move | copy | Create the key that encrypts the files on their way
      kubernetes.core.k8s:
        definition:
          apiVersion: v1
          kind: Secret
          metadata:
            name: "{{ __backup_copy_name }}"
            namespace: "{{ cr.metadata.namespace }}"
            labels: "{{ __backup_guard_labels | combine(__backup_copy_labels) }}"
          stringData: {key: "{{ none | rolecall.ops.new_age_identity }}"}
      when: query('rolecall.ops.objects', __backup_copy_name, kind='Secret', namespace=cr.metadata.namespace) | flatten(1) is falsy
      no_log: true

    - name: move | copy | Run the Job that sends the files
      ansible.builtin.include_tasks: job.yml
      vars:
        backup_job_name: "{{ __backup_copy_name }}-send"
        backup_job:
          purpose: send
          source: {pvc: {claimName: "{{ __backup_copy.from.name }}"}, encryption: {secretName: "{{ __backup_copy_name }}"}}
          cluster: "{{ __backup_tolerant_store }}"
          metadata: {labels: "{{ __backup_copy_labels | combine({'rolecall.dev/sends': 'true'}) }}"}
          request: {}

    - name: move | copy | Keep the sender's state
      ansible.builtin.set_fact:
        __backup_sender_uid: "{{ backup_job_state.uid | default(none) }}"
        __backup_sender_runs: "{{ __backup_job_runs }}"

    # The sender's UID is in the request, so a new sender gets a new receiver. The files may have changed between the two.
    - name: move | copy | Run the Job that receives them, and checks each against its checksum
      ansible.builtin.include_tasks: job.yml
      when: __backup_sender_runs
      vars:
        backup_job_name: "{{ __backup_copy_name }}-receive"
        backup_job:
          purpose: receive
          source: {pvc: {claimName: "{{ __backup_copy.to.name }}"}, encryption: {secretName: "{{ __backup_copy_name }}"}}
          cluster: >-
            {{ __backup_tolerant_store if __backup_copy.to.cordoned
               else __backup_guarded_store
                    | rolecall.ops.off_cordoned_nodes(query('kubernetes.core.k8s', kind='Node', field_selector='spec.unschedulable=true')) }}
          metadata: {labels: "{{ __backup_copy_labels }}"}
          request:
            sender: "{{ __backup_copy_name }}.{{ cr.metadata.namespace }}.svc"
            senderUid: "{{ __backup_sender_uid }}"
            deleteOtherFiles: "{{ __backup_copy.delete_other_files }}"

# The source is deleted next. So the copy waits for the guard of its own node, unless Kubernetes refuses that.
- name: move | copy | Sum up the two Jobs
  ansible.builtin.set_fact:
    __backup_move_is_refused: "{{ backup_job_state.refused is defined }}"
    __backup_copy_state:
      is_done: >-
        {{ __backup_sender_runs and backup_job_state.phase == 'Succeeded' and __backup_copy.to.bound
           and __backup_copy.to.guard_id not in __backup_guard_problems | rejectattr('is_refused') | map(attribute='unguarded') }}
      stuck: "{{ backup_job_state.stuck or backup_job_state.phase == 'Failed' }}"
      message: "{{ 'The copy failed, and is tried again: ' if backup_job_state.phase == 'Failed' else '' }}{{ backup_job_state.message }}"
