---
galaxy_info:
  author: The rolecall maintainers
  description: Builds a Redis or Valkey Cluster on Kubernetes and keeps it whole
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - rolecall.ops.store  # keeps the schedule of backups, before any task of this role can fail
