---
# Generated from plugins/filter/mysql_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_system_secret
  short_description: 'Returns the data of the system Secret: the stored passwords or new ones, and the certificate'
  description:
  - 'Returns the data of the system Secret: the stored passwords or new ones, and the certificate.'
  - '`trusted.crt` also has the previous CA, so that the operator and the replicas reach a server that still uses
    it.'
  positional: _input, certificate
  options:
    _input:
      description: The value that is piped in, called `stored` here. The decoded data of the system Secret.
      type: dict
      required: true
    certificate:
      description: The PEM texts of ca.crt, tls.crt and tls.key. If they are not usable, the stored ones are kept.
      type: dict
      required: true
EXAMPLES: 'result: "{{ stored | rolecall.ops.mysql_system_secret(certificate) }}"'
RETURN:
  _value:
    description: 'Returns the data of the system Secret: the stored passwords or new ones, and the certificate.'
    type: dict
