---
# The base of every scenario. A scenario adds resource.yaml, which is converged in the namespace molecule-SCENARIO,
# and verify.yml. Run one with: rolecall sandbox exec -- molecule test -s SCENARIO
prerun: false
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/_shared/inventory.yml
  playbooks:
    create: ../_shared/create.yml
    converge: ../_shared/converge.yml
    destroy: ../_shared/destroy.yml
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
