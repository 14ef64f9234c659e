---
argument_specs:
  main:
    short_description: Run a stateless application
    options:
      cr:
        description: The App resource. deploy/crds/app.yaml defines its fields and their defaults.
        type: dict
        required: true
