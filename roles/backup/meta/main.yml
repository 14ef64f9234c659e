---
galaxy_info:
  author: The rolecall maintainers
  description: Takes and schedules backups of every store, and runs the Jobs that restore them
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
