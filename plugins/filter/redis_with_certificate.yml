---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_with_certificate
  short_description: Return the system Secret with its certificate replaced by the one in `material`
  description:
  - Return the system Secret with its certificate replaced by the one in `material`.
  positional: _input, material
  options:
    _input:
      description: The value that is piped in, called `stored` here. The decoded data of the store's system Secret.
      type: dict
      required: true
    material:
      description: The PEM texts of ca.crt, tls.crt and tls.key.
      type: dict
      required: true
EXAMPLES: 'result: "{{ stored | rolecall.ops.redis_with_certificate(material) }}"'
RETURN:
  _value:
    description: Return the system Secret with its certificate replaced by the one in `material`.
    type: dict
