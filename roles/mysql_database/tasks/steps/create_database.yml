---
- name: steps | create_database | Create the database
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_db
    args:
      name: ["{{ __mysql_database_names.database }}"]
      collation: "{{ database.collation or '' }}"

- name: steps | create_database | Warn if it has existed before
  rolecall.ops.event:
    type: Warning
    reason: DatabaseRecreated
    message: >-
      The database {{ __mysql_database_names.database }} was missing, and has been created again with no tables. It was dropped, or the
      cluster was restored from a backup without it.
  when: cr.status.origin is defined
