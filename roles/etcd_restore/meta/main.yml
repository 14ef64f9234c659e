---
galaxy_info:
  author: The rolecall maintainers
  description: Shows in an EtcdRestore how far its cluster has come with it
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
