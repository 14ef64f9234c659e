---
# Moves the backup PVC off a cordoned node. A PVC cannot be renamed, so the files are copied to the PVC NAME-move, and from
# there to a new PVC of the old name. Each run takes one step, and may be killed after any task.
- name: move | main | Read which pods mount the backup PVC
  ansible.builtin.set_fact:
    __backup_users: "{{ query('kubernetes.core.k8s', kind='Pod', namespace=cr.metadata.namespace) | rolecall.ops.pvc_users(__backup_pvc_name) }}"
    __backup_copy_name: ""  # the copy whose Jobs are still needed
    __backup_copy_is_outdated: false

- name: move | main | Take the next step
  vars:
    __backup_pvc: "{{ __backup_volume.pvc }}"
    __backup_temporary: "{{ __backup_volume.temporary }}"
    __backup_is_moving: "{{ __backup_temporary is mapping and not __backup_temporary.terminating }}"
    __backup_must_move: "{{ __backup_pvc is mapping and __backup_pvc.cordoned is string and not __backup_pvc.terminating }}"
    __backup_ways_out: To keep the backups where they are, uncordon the node. To give them up, delete PVC {{ __backup_pvc_name }}.
  block:
    - name: move | main | Say that a PVC that the move needs is not its own
      ansible.builtin.set_fact:
        __backup_move_message: "The backups cannot be moved, because PVC {{ __backup_volume.taken[0] }} is in the way. Delete it if its files are not needed."
      when: __backup_volume.taken | length > 0 and (__backup_must_move or __backup_is_moving)

    - name: move | main | Create the temporary PVC
      ansible.builtin.include_tasks: move/begin.yml
      when: __backup_must_move and __backup_temporary is none and __backup_volume.taken | length == 0

    - name: move | main | Call the move off, if the node is uncordoned, or it or the PVC is deleted, before every file is copied
      ansible.builtin.include_tasks: move/call_off.yml
      when: __backup_is_moving and not __backup_volume.is_copied and not (__backup_must_move and __backup_volume.is_original)

    - name: move | main | Copy the files to the temporary PVC
      when: __backup_is_moving and not __backup_volume.is_copied and __backup_must_move and __backup_volume.is_original
      block:
        - name: move | main | Wait while a user's pod mounts the PVC, because it could write a file that is not copied
          ansible.builtin.set_fact:
            __backup_move_message: >-
              To let the backups move, delete the pods that mount their PVC: {{ __backup_users.others | join(', ') }}. {{ __backup_ways_out }}
          when: __backup_users.others | length > 0

        - name: move | main | Wait if the temporary PVC is on the same node, as with a StorageClass that binds at once
          ansible.builtin.set_fact:
            __backup_move_message: >-
              PVC {{ __backup_temporary.name }} has got a volume on the cordoned node too. Delete it to try again. {{ __backup_ways_out }}
          when: __backup_temporary.cordoned == __backup_pvc.cordoned

        - name: move | main | Copy the files, and record when all have arrived
          ansible.builtin.include_tasks: move/copy_out.yml
          when: __backup_move_message is falsy

    - name: move | main | Check that the old PVC cannot have changed since it was copied
      ansible.builtin.include_tasks: move/check_copy.yml
      when:
        - __backup_is_moving and __backup_volume.is_copied
        - __backup_volume.is_original and not (__backup_pvc.terminating or __backup_pvc.node_is_gone)

    - name: move | main | Replace the old PVC
      ansible.builtin.include_tasks: move/replace.yml
      when:
        - __backup_is_moving and __backup_volume.is_copied and not __backup_copy_is_outdated and __backup_volume.taken | length == 0
        - __backup_pvc is none or __backup_pvc.terminating or __backup_volume.is_original

    - name: move | main | Copy the files to the new PVC, and delete the temporary one
      ansible.builtin.include_tasks: move/copy_back.yml
      when:
        - __backup_is_moving and __backup_volume.is_copied
        - __backup_pvc is mapping and not __backup_pvc.terminating and not __backup_volume.is_original

- name: move | main | Delete the objects of the copies that have ended
  ansible.builtin.include_tasks: move/clean_up.yml
  when: __backup_ended_copies | length > 0
  vars:
    __backup_ended_copies: "{{ __backup_guards.copies | reject('eq', __backup_copy_name) | list }}"
