---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_disown_patches
  short_description: 'Patches that remove the owner `uid` from the objects with `helm.sh/resource-policy: keep`'
  description:
  - 'Patches that remove the owner `uid` from the objects with `helm.sh/resource-policy: keep`.'
  positional: _input, uid
  options:
    _input:
      description: The value that is piped in, called `found` here. For each object of the release, a list with
        the live object, or [] if it is missing.
      type: list
      elements: list
      required: true
    uid:
      description: The UID of the resource that owns them.
      type: str
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.helm_disown_patches(uid) }}"'
RETURN:
  _value:
    description: 'Patches that remove the owner `uid` from the objects with `helm.sh/resource-policy: keep`.'
    type: list
    elements: dict
