---
galaxy_info:
  author: The rolecall maintainers
  description: Steps that the Redis and etcd roles share
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
