---
argument_specs:
  main:
    short_description: Install, update and remove the components of a Stack
    options:
      cr: {type: dict, required: true, description: The Stack. deploy/crds/stack.yaml defines its fields.}
      stack_allowed_urls: {type: list, elements: str, description: The URLs that may be polled for releases.}
