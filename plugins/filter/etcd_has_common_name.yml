---
# Generated from plugins/filter/etcd_tls.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_has_common_name
  short_description: Whether a certificate has a common name
  description:
  - Whether a certificate has a common name. With authentication on, etcd's gateway refuses such a client.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `certificate` here. The certificate, as PEM text.
      type: str
      required: true
EXAMPLES: 'result: "{{ certificate | rolecall.ops.etcd_has_common_name }}"'
RETURN:
  _value:
    description: Whether a certificate has a common name.
    type: bool
