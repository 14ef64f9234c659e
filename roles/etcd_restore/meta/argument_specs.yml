---
argument_specs:
  main:
    short_description: Report the progress of an EtcdRestore
    options:
      cr: {type: dict, required: true, description: The EtcdRestore as the API server returns it.}
