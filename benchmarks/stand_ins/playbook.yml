---
# A stand-in has no pods of its own. It runs the whole runbook of a real, settled store, and so leaves that store's check.
- name: Reconcile a StandIn
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the store's role
      ansible.builtin.include_role:
        name: "rolecall.ops.{{ cr.kind | replace('Cluster', '') | lower }}_cluster"
        public: true
