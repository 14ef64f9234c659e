---
galaxy_info:
  author: The rolecall maintainers
  description: Keeps a Helm release at the values of a resource
  license: Apache-2.0
  min_ansible_version: "2.19"
