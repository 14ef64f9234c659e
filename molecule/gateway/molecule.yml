---
# The role runs beside nginx, so the example is deployed. The rest comes from .config/molecule/config.yml.
ansible:
  playbooks:
    converge: converge.yml
    destroy: ../certificates/destroy.yml
scenario:
  name: gateway
