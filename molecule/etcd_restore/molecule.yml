---
# Everything comes from .config/molecule/config.yml.
scenario:
  name: etcd_restore
