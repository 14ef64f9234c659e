---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_tls_files
  short_description: Return the TLS entries of the system Secret for the certificate in `material`
  description:
  - Return the TLS entries of the system Secret for the certificate in `material`.
  - The file names contain a checksum. So a server's settings show which certificate it has loaded, and it cannot
    load the old one by mistake while the mounted Secret is out of date. The previous CA is kept, so that the operator
    can still reach servers that use the old certificate.
  positional: _input, stored
  options:
    _input:
      description: The value that is piped in, called `material` here. The PEM texts of ca.crt, tls.crt and tls.key.
      type: dict
      required: true
    stored:
      description: The decoded data of the store's system Secret.
      type: dict
      required: true
EXAMPLES: 'result: "{{ material | rolecall.ops.redis_tls_files(stored) }}"'
RETURN:
  _value:
    description: Return the TLS entries of the system Secret for the certificate in `material`.
    type: dict
