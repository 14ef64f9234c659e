---
# Generated from plugins/filter/etcd_tls.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_pods_have_loaded_cas
  short_description: Whether every pod was started with the CAs, and the certificate issuers, that the system Secret
    has now
  description:
  - Whether every pod was started with the CAs, and the certificate issuers, that the system Secret has now.
  positional: _input, stored
  options:
    _input:
      description: The value that is piped in, called `members` here. The `members` from `etcd_k8s_state`.
      type: list
      elements: dict
      required: true
    stored:
      description: The decoded data of the store's system Secret.
      type: dict
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_pods_have_loaded_cas(stored) }}"'
RETURN:
  _value:
    description: Whether every pod was started with the CAs, and the certificate issuers, that the system Secret
      has now.
    type: bool
