---
galaxy_info:
  author: The rolecall maintainers
  description: Reports the progress of a restore in place, which the role of its store carries out
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
