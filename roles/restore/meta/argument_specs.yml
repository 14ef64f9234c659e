---
argument_specs:
  main:
    short_description: Report the progress of a restore in place
    options:
      cr: {type: dict, required: true, description: The restore object as the API server returns it.}
