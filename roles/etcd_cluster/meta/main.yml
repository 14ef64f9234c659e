---
galaxy_info:
  author: The rolecall maintainers
  description: Builds an etcd cluster on Kubernetes and keeps its quorum
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - rolecall.ops.store  # starts scheduled backups first, so that no failure in this role stops them
