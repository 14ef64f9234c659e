---
galaxy_info:
  author: The rolecall maintainers
  description: Runs a stateless application as a Deployment and a Service
  license: Apache-2.0
  min_ansible_version: "2.19"
