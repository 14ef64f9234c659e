---
# Everything comes from .config/molecule/config.yml.
scenario:
  name: mysql_database
