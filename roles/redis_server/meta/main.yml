---
galaxy_info:
  author: The rolecall maintainers
  description: The pods, users, settings, certificates and restores of the kinds RedisCluster and Redis
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
