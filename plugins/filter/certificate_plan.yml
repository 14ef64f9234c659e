---
# Generated from plugins/filter/certificate_plan.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: certificate_plan
  short_description: Works out which Secrets to write so that a CA and its certificates exist and are current
  description:
  - Works out which Secrets to write so that a CA and its certificates exist and are current.
  - Each call generates new keys, so store the result with set_fact.
  positional: _input, variables, now
  options:
    _input:
      description: The value that is piped in, called `secrets` here. Those of the CA's and the certificates' Secrets
        that exist.
      type: list
      elements: dict
      required: true
    variables:
      description: The inputs of the role rolecall.ops.certificates, without the prefix `certificates_`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch. May be null.
      type: int
EXAMPLES: 'result: "{{ secrets | rolecall.ops.certificate_plan(variables, now) }}"'
RETURN:
  _value:
    description: Either `refusal` alone, or all the other fields.
    type: dict
    contains:
      refusal:
        description: Why the request is invalid, or which Secret belongs to something else.
      writes:
        description: The Secrets to write, in order. It is safe to stop after any of them.
      events:
        description: The `reason` and `message` of each Event to post.
      issued:
        description: The PEM texts of ca.crt, tls.crt and tls.key, by the name of their Secret.
      next_change:
        description: The seconds until the next renewal or rotation step.
