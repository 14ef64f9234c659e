---
# A cluster that is gone, or is going, is not waited for. Neither is one that stays down, unless there is data to drop.
- name: delete | Decide what can be done
  ansible.builtin.set_fact:
    __mysql_database_has_cluster: "{{ __mysql_database_clusters | rejectattr('metadata.deletionTimestamp', 'defined') | list is truthy }}"
    __mysql_database_may_be_ours: "{{ database is none or database.owns_account }}"
    __mysql_database_drops: "{{ cr.spec.deletionPolicy == 'Delete' and (database is none or not database.why_kept) }}"
    __mysql_database_waited: "{{ now().timestamp() - (cr.metadata.deletionTimestamp | to_datetime('%Y-%m-%dT%H:%M:%S%z')).timestamp() }}"

- name: delete | Wait for the cluster
  when:
    - __mysql_database_has_cluster and __mysql_database_may_be_ours and __mysql_database_obstacle is truthy
    - __mysql_database_drops or __mysql_database_waited < __mysql_database_deletion_patience
  block:
    - name: delete | Say what the deletion waits for
      rolecall.ops.report:
        ready: false
        reason: WaitingForCluster
        message: >-
          MySQLCluster {{ cr.spec.cluster }} {{ __mysql_database_obstacle }}, so
          {{ 'the database cannot be dropped yet. To keep it instead, set spec.deletionPolicy to Retain.' if __mysql_database_drops
             else 'the user cannot be locked yet. The deletion waits for at most %d s.' % __mysql_database_deletion_patience }}
        requeue_after: 10s

    - name: delete | End the run
      ansible.builtin.meta: end_role

- name: delete | Stop if the spec has changed since the run began, because the policy may be Retain now
  ansible.builtin.fail:
    msg: The resource changed during the run, so nothing was deleted. The next run decides again.
  vars:
    __mysql_database_current: >-
      {{ query('kubernetes.core.k8s', api_version=cr.apiVersion, kind=cr.kind, namespace=cr.metadata.namespace, resource_name=cr.metadata.name) }}
  when: cr.spec.deletionPolicy == 'Delete' and not ansible_check_mode and cr | rolecall.ops.spec_change(__mysql_database_current) is mapping

- name: delete | End the application's access
  when: __mysql_database_has_cluster and __mysql_database_obstacle is falsy and database.owns_account
  block:
    # A database that is kept needs the account, as the definer of its views, triggers and routines.
    - name: delete | Lock the account
      rolecall.ops.mysql_call:
        module: community.mysql.mysql_query
        args:
          query: ALTER USER %s@'%%' ACCOUNT LOCK
          positional_args: ["{{ __mysql_database_names.user }}"]
      when: not database.locked

    - name: delete | Drop the database and the account
      ansible.builtin.include_tasks: steps/drop.yml
      when: __mysql_database_drops

    - name: delete | Warn that the database is kept
      rolecall.ops.event:
        type: Warning
        reason: DataRetained
        message: >-
          The database {{ __mysql_database_names.database }} is kept despite spec.deletionPolicy, because {{ database.why_kept }}.
          Drop it by hand if its data is not needed.
      when: cr.spec.deletionPolicy == 'Delete' and not __mysql_database_drops

- name: delete | Warn that the cluster was left as it is
  rolecall.ops.event:
    type: Warning
    reason: UserNotLocked
    message: >-
      MySQLCluster {{ cr.spec.cluster }} {{ __mysql_database_obstacle if __mysql_database_has_cluster else 'is deleted' }}. If its data comes back,
      the database {{ __mysql_database_names.database }} is still there, and the user {{ __mysql_database_names.user }} can still log in.
  when: __mysql_database_may_be_ours and __mysql_database_own_secrets is truthy and (__mysql_database_obstacle is truthy or not __mysql_database_has_cluster)

- name: delete | Delete the Secrets that were created for this resource
  kubernetes.core.k8s:
    state: absent
    kind: Secret
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
    hidden_fields: [data]
  loop: "{{ __mysql_database_own_secrets }}"
  when: cr.spec.deletionPolicy == 'Delete'
