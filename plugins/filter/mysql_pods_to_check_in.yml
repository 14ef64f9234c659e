---
# Generated from plugins/filter/mysql_settings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_pods_to_check_in
  short_description: Returns each running `pod` of a version, and whether it is `ready`
  description:
  - Returns each running `pod` of a version, and whether it is `ready`. Ready replicas come first.
  positional: _input, version, primary
  options:
    _input:
      description: The value that is piped in, called `all_pods` here. The cluster's pods.
      type: list
      elements: dict
      required: true
    version:
      description: The version that the settings are for.
      type: str
      required: true
    primary:
      description: The primary's pod, or any other text if there is none.
      type: str
      required: true
EXAMPLES: 'result: "{{ all_pods | rolecall.ops.mysql_pods_to_check_in(version, primary) }}"'
RETURN:
  _value:
    description: Returns each running `pod` of a version, and whether it is `ready`.
    type: list
    elements: dict
