argument_specs:
  main:
    options:
      inner_value: {type: str}
