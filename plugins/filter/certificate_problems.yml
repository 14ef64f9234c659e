---
# Generated from plugins/filter/certificate_problems.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: certificate_problems
  short_description: Checks a certificate with its key and CA, and returns a short phrase for each problem
  description:
  - Checks a certificate with its key and CA, and returns a short phrase for each problem.
  positional: _input, now, client_only
  options:
    _input:
      description: The value that is piped in, called `material` here. The PEM texts under the keys ca.crt, tls.crt
        and tls.key. No message quotes them.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch. May be null.
      type: float
    client_only:
      description: Accept a certificate that lacks server usage.
      type: bool
      default: false
EXAMPLES: 'result: "{{ material | rolecall.ops.certificate_problems(now, client_only) }}"'
RETURN:
  _value:
    description: Checks a certificate with its key and CA, and returns a short phrase for each problem.
    type: list
    elements: str
