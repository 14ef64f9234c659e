---
galaxy_info:
  author: The rolecall maintainers
  description: Installs and upgrades a Helm release from the values in a resource
  license: Apache-2.0
  min_ansible_version: "2.19"
