---
# Generated from plugins/filter/certificate_problems.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: certificate_expiries
  short_description: Returns the seconds until each certificate in these Secrets expires
  description:
  - Returns the seconds until each certificate in these Secrets expires. Nothing else would start a run then.
  positional: _input, now
  options:
    _input:
      description: The value that is piped in, called `secrets` here. The texts of each Secret by name. Only the
        keys ca.crt and tls.crt are read.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.certificate_expiries(now) }}"'
RETURN:
  _value:
    description: Returns the seconds until each certificate in these Secrets expires.
    type: list
    elements: float
