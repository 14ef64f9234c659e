---
argument_specs:
  main:
    short_description: Issue and renew TLS certificates
    description: Sets the facts certificates_issued and certificates_next_change. The defaults are in defaults/main.yml.
    options:
      certificates_namespace:
        description: The namespace of the Secrets.
        type: str
        required: true
      certificates_authority:
        description: The Secret that holds the CA certificate and its key.
        type: str
        required: true
      certificates_leaves:
        description: All certificates that this CA issues. Each is valid for both server and client authentication.
        type: list
        elements: dict
        required: true
        options:
          secret: {description: The Secret to write., type: str, required: true}
          common_name: {description: At most 64 bytes. By default the subject has no common name., type: str}
          dns_names: {description: Names or wildcards., type: list, elements: str}
          ip_addresses: {description: IPv4 or IPv6 addresses., type: list, elements: str}
      certificates_labels:
        description: Labels for every Secret.
        type: dict
      certificates_duration:
        description: The lifetime of a leaf certificate, as a Go duration.
        type: str
      certificates_authority_duration:
        description: The lifetime of the CA, as a Go duration.
        type: str
      certificates_overlap:
        description: How long consumers have to load the Secrets in each phase of a CA rotation, as a Go duration.
        type: str
      certificates_retain:
        description: Whether the Secrets outlive the resource.
        type: bool
      certificates_hold:
        description: Pauses a CA rotation in its current phase. Set it while consumers have not loaded the current Secrets.
        type: bool
