---
argument_specs:
  main:
    short_description: Show in an EtcdRestore how far its cluster has come with it
    options:
      cr: {type: dict, required: true, description: The EtcdRestore as the API server returns it.}
