---
# Generated from plugins/filter/etcd_tls.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_root_checksum
  short_description: Returns a salted checksum of root's password, which the system Secret keeps so that a change
    is noticed
  description:
  - Returns a salted checksum of root's password, which the system Secret keeps so that a change is noticed.
  positional: _input, password
  options:
    _input:
      description: The value that is piped in, called `system_secret` here. The decoded data of the store's system
        Secret.
      type: dict
      required: true
    password:
      description: Root's password.
      type: str
      required: true
EXAMPLES: 'result: "{{ system_secret | rolecall.ops.etcd_root_checksum(password) }}"'
RETURN:
  _value:
    description: Returns a salted checksum of root's password, which the system Secret keeps so that a change is
      noticed.
    type: str
