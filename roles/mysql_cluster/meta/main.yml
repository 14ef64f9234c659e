---
galaxy_info:
  author: The rolecall maintainers
  description: Builds, heals and upgrades a MySQL primary with semi-synchronous replicas on Kubernetes
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - rolecall.ops.store  # runs the backup schedule first, so that no failure in this role can stop backups
