---
argument_specs:
  main:
    short_description: Issue and renew TLS certificates
    description: Leaves the facts certificates_issued and certificates_next_change. The defaults are in defaults/main.yml.
    options:
      certificates_namespace:
        description: Where the Secrets are.
        type: str
        required: true
      certificates_authority:
        description: The Secret that holds the authority and its key.
        type: str
        required: true
      certificates_leaves:
        description: Every certificate of this authority. Each has server and client usage.
        type: list
        elements: dict
        required: true
        options:
          secret: {description: The Secret to write., type: str, required: true}
          common_name: {description: At most 64 bytes. Without it the subject has none., type: str}
          dns_names: {description: Names or wildcards., type: list, elements: str}
          ip_addresses: {description: IPv4 or IPv6 addresses., type: list, elements: str}
      certificates_labels:
        description: Labels for every Secret.
        type: dict
      certificates_duration:
        description: A leaf's life, as a Go duration.
        type: str
      certificates_authority_duration:
        description: The authority's life, as a Go duration.
        type: str
      certificates_overlap:
        description: How long consumers have to load each phase of a rotation, as a Go duration.
        type: str
      certificates_retain:
        description: Whether the Secrets outlive the resource.
        type: bool
      certificates_hold:
        description: Keeps a rotation at its present step, because consumers have not loaded that yet.
        type: bool
