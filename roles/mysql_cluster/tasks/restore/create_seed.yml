---
- name: restore | create_seed | Create the seed's PVC, unless Kubernetes refuses it
  vars:
    # A cluster without instances starts from the lowest number. In any other, this run may add instances too.
    __mysql_seed_number: >-
      {{ ({'statefulsets': [], 'pods': store_pods, 'pvcs': store_all_pvcs} | rolecall.ops.mysql_layout(0, now().timestamp())
          if mysql_restore.awaited else __mysql_layout).free_number }}
    __mysql_seed_name: data-{{ cr.metadata.name }}-mysql-{{ __mysql_seed_number }}-0
  block:
    - name: restore | create_seed | Check that the name is free
      ansible.builtin.set_fact:
        __mysql_seed_name_is_taken: >-
          {{ query('kubernetes.core.k8s', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace, resource_name=__mysql_seed_name) is truthy }}

    - name: restore | create_seed | Create the PVC
      kubernetes.core.k8s:
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ lookup('ansible.builtin.template', 'seed.yml.j2') | from_yaml }}"
      when: not __mysql_seed_name_is_taken

    - name: restore | create_seed | Leave the Job to the next run  # noqa: var-naming[no-role-prefix] (a fact of the backup role)
      ansible.builtin.set_fact:
        backup_job_state:
          phase: Waiting
          message: >-
            {{ 'The restore needs the name of PVC ' ~ __mysql_seed_name ~ ', which this cluster does not own. Delete that PVC to go on.'
               if __mysql_seed_name_is_taken else 'Creating the PVC for the restored data.' }}
          requeue_after: "{{ '15s' if __mysql_seed_name_is_taken else '100ms' }}"
  rescue:
    - name: restore | create_seed | Wait until Kubernetes accepts the PVC
      ansible.builtin.include_role: {name: rolecall.ops.backup, tasks_from: refused.yml}
      vars:
        backup_refused_object: the restore's PVC
