---
galaxy_info:
  author: The rolecall maintainers
  description: Reports the progress of an EtcdRestore, which the etcd_cluster role carries out
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
