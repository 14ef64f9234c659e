---
# Generated from plugins/filter/certificate_problems.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: certificate_problems
  short_description: A short phrase for each problem
  description:
  - A short phrase for each problem.
  - '`material` has the PEM texts of ca.crt, tls.crt and tls.key, and is never quoted.'
  positional: _input, now, client_only
  options:
    _input:
      description: The value that is piped in, called `material` here. `material` has the PEM texts of ca.crt, tls.crt
        and tls.key, and is never quoted.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch. May be null.
      type: float
    client_only:
      description: See the description above.
      type: bool
      default: false
EXAMPLES: 'result: "{{ material | rolecall.ops.certificate_problems(now, client_only) }}"'
RETURN:
  _value:
    description: A short phrase for each problem.
    type: list
    elements: str
