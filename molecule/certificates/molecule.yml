---
# The role has no kind, so it is included from a playbook. The rest comes from .config/molecule/config.yml.
ansible:
  playbooks:
    converge: converge.yml
    destroy: destroy.yml
scenario:
  name: certificates
