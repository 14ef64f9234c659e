---
- name: Verify
  hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  module_defaults:
    kubernetes.core.k8s:
      kind: Secret
      namespace: "{{ scenario_namespace }}"
  tasks:
    - name: Damage the server's key
      kubernetes.core.k8s:
        name: shop-server
        definition: {stringData: {tls.key: scribble}}
      no_log: true

    - name: Run the role again
      ansible.builtin.include_role:
        name: rolecall.ops.certificates

    - name: Do mutual TLS handshakes with the certificates in the Secrets
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", handshake.py, shop.example, a.shop.example, 127.0.0.1]
        stdin: "{{ (server + client) | to_json }}"
      vars:
        server: "{{ query('kubernetes.core.k8s', kind='Secret', namespace=scenario_namespace, resource_name='shop-server') }}"
        client: "{{ query('kubernetes.core.k8s', kind='Secret', namespace=scenario_namespace, resource_name='shop-client') }}"
      register: __handshake
      changed_when: false
      failed_when: false
      no_log: true

    - name: Check the handshakes and the facts
      ansible.builtin.assert:
        that:
          - __handshake.stdout_lines == ['customer'] * 3
          - certificates_issued['shop-server'] | rolecall.ops.certificate_problems == []
          - 59 * 86400 < certificates_next_change <= 60 * 86400
        fail_msg: "{{ __handshake.stderr }}"

    - name: Create a Secret that the role does not manage
      kubernetes.core.k8s:
        name: theirs
        definition: {type: kubernetes.io/tls, stringData: {tls.crt: mine, tls.key: mine}}

    - name: Request a certificate under that Secret's name
      block:
        - name: Run the role, which must fail
          ansible.builtin.include_role:
            name: rolecall.ops.certificates
          vars:
            certificates_leaves: [{secret: theirs}]
      rescue:
        - name: Save the failure message
          ansible.builtin.set_fact:
            __refusal: "{{ ansible_failed_result.msg }}"

    - name: Apply a plan that was made just before that Secret was created
      kubernetes.core.k8s:
        definition: "{{ ([] | rolecall.ops.certificate_plan(request)).writes }}"
        apply: true
        server_side_apply: {field_manager: rolecall, force_conflicts: true}
      vars:
        request:
          namespace: "{{ scenario_namespace }}"
          authority: theirs
          leaves: []
          labels: {}
          duration: 1h
          authority_duration: 1h
          overlap: 1h
          retain: true
      register: __late
      failed_when: false
      no_log: true

    - name: Check that the Secret was left unchanged both times
      ansible.builtin.assert:
        that:
          - __refusal is search('Secret theirs exists')
          - __late.msg is search('the object has been modified')
          - theirs[0].data['tls.key'] | b64decode == 'mine'
      vars:
        theirs: "{{ query('kubernetes.core.k8s', kind='Secret', namespace=scenario_namespace, resource_name='theirs') }}"
