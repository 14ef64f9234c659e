---
galaxy_info:
  author: The rolecall maintainers
  description: Issues and renews TLS certificates in Secrets, and rotates their CA
  license: Apache-2.0
  min_ansible_version: "2.19"
