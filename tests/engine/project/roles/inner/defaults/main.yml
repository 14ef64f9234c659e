inner_value: default
