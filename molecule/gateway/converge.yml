---
- name: Converge
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Apply the gateway, and then its sample
      ansible.builtin.command:
        cmd: kubectl --namespace={{ scenario_namespace }} {{ item }}
        chdir: "{{ scenario_project }}/examples/gateway"
      loop:
        - apply --kustomize=.
        - wait --for=condition=Established crd/routes.examples.rolecall.dev
        - rollout status deployment/gateway --timeout=3m
        - apply --filename=deploy/samples
        - wait --for=condition=Ready route/shop pod/shop --timeout=3m
      register: __applied
      changed_when: "'created' in __applied.stdout"
