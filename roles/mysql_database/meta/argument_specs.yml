---
argument_specs:
  main:
    short_description: Give an application its MySQL database
    options:
      cr:
        description: The MySQLDatabase resource. deploy/crds/mysqldatabase.yaml defines its fields and their defaults.
        type: dict
        required: true
