---
# Generated from plugins/filter/jobs.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: job_environment_text
  short_description: JSON for an environment variable, with `$` escaped so that Kubernetes does not expand $(NAME)
    in it
  description:
  - JSON for an environment variable, with `$` escaped so that Kubernetes does not expand $(NAME) in it.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `value` here. Anything that JSON can hold.
      type: raw
      required: true
EXAMPLES: 'result: "{{ value | rolecall.ops.job_environment_text }}"'
RETURN:
  _value:
    description: JSON for an environment variable, with `$` escaped so that Kubernetes does not expand $(NAME) in
      it.
    type: str
