---
# The conditions read the view `database`: see `ansible-doc -t filter rolecall.ops.mysql_database_view`.
# It is null while the cluster's primary cannot be asked.
- name: Run the modules of community.mysql against this cluster
  module_defaults:
    rolecall.ops.mysql_call:
      cluster: "{{ cr.spec.cluster }}"
      namespace: "{{ cr.metadata.namespace }}"
  block:
    - name: Read the Secrets, the database and its account
      ansible.builtin.include_tasks: observe.yml

    - name: Carry out the deletion policy
      ansible.builtin.include_tasks: delete.yml
      when: __mysql_database_is_deleted

    - name: Make the database and its account match the spec
      when:
        - not __mysql_database_is_deleted and not __mysql_database_connection_is_taken
        - database is not none and database.writable and not database.settled and database.problem is none
        - __mysql_database_passwords.wanted is truthy or __mysql_database_passwords.must_generate
      block:
        - name: Generate a password
          ansible.builtin.include_tasks: steps/generate_password.yml
          when: __mysql_database_passwords.must_generate

        # The account comes first, because its mark records whether the database was there already.
        - name: Create the account, locked
          ansible.builtin.include_tasks: steps/create_account.yml
          when: not database.has_account

        - name: Mark an account that exists as this resource's
          ansible.builtin.include_tasks: steps/mark_account.yml
          when: database.mark_differs

        - name: Create the database
          ansible.builtin.include_tasks: steps/create_database.yml
          when: not database.exists

        - name: Change the default collation
          ansible.builtin.include_tasks: steps/set_collation.yml
          when: database.collation_differs

        - name: Set or rotate the password, or end the overlap
          ansible.builtin.include_tasks: steps/set_password.yml
          when: database.password_is_due

        - name: Grant all rights on the database, and revoke all others
          ansible.builtin.include_tasks: steps/grant_rights.yml
          when: database.rights_differ

        - name: Unlock the account
          ansible.builtin.include_tasks: steps/unlock_account.yml
          when: database.locked or not database.has_account

        - name: Read the result
          ansible.builtin.include_tasks: observe.yml
          when: not ansible_check_mode

    - name: Write the connection Secret, and report
      ansible.builtin.include_tasks: report.yml
      when: not __mysql_database_is_deleted
