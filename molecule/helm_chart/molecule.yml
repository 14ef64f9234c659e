---
# It runs the project examples/bookstore. The rest comes from .config/molecule/config.yml.
ansible:
  env:
    SCENARIO_PROJECT: ${MOLECULE_PROJECT_DIRECTORY}/examples/bookstore
scenario:
  name: helm_chart
