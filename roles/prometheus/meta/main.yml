---
galaxy_info:
  author: The rolecall maintainers
  description: Runs Prometheus with the monitors and rules that it selects
  license: Apache-2.0
  min_ansible_version: "2.19"
