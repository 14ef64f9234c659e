---
galaxy_info:
  author: The rolecall maintainers
  description: Installs and updates a platform, one component at a time
  license: Apache-2.0
  min_ansible_version: "2.19"
