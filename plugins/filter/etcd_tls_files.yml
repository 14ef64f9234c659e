---
# Generated from plugins/filter/etcd_tls.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_tls_files
  short_description: Returns the TLS keys that the system Secret should have next
  description:
  - Returns the TLS keys that the system Secret should have next.
  - '`stored` is that Secret now, and `loaded` says whether all pods have started with its CAs. `wanted` has ca.crt,
    tls.crt and tls.key for each of server, client and peer. Two keys of the result are checksums: a change of `trust`
    needs a restart of the pods, and a change of `certificates` only a reload.'
  positional: _input, wanted, loaded, now
  options:
    _input:
      description: The value that is piped in, called `stored` here. `stored` is that Secret now, and `loaded` says
        whether all pods have started with its CAs.
      type: dict
      required: true
    wanted:
      description: '`wanted` has ca.crt, tls.crt and tls.key for each of server, client and peer.'
      type: dict
      required: true
    loaded:
      description: '`stored` is that Secret now, and `loaded` says whether all pods have started with its CAs.'
      type: bool
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ stored | rolecall.ops.etcd_tls_files(wanted, loaded, now) }}"'
RETURN:
  _value:
    description: Returns the TLS keys that the system Secret should have next.
    type: dict
