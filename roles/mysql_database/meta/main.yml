---
galaxy_info:
  author: The rolecall maintainers
  description: Gives an application a database in a MySQLCluster, a user for it, and a connection Secret
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
