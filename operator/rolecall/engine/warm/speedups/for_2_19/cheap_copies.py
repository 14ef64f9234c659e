"""Skips copying Ansible's immutable tagged values.

Why: Ansible tags each string of a role with its origin, and `copy` takes a tagged string apart and builds it again,
tags and all. Every file is copied whole when it is loaded, and every task several times.

Guard: only strings, numbers and tags, which are immutable, as `copy` already assumes for their plain forms.
"""

from typing import Any

from ansible.module_utils._internal import _datatag

_IMMUTABLE = (
    _datatag._AnsibleTaggedStr,
    _datatag._AnsibleTaggedInt,
    _datatag._AnsibleTaggedFloat,
    _datatag._AnsibleTagsMapping,
)


def install() -> None:
    for kind in _IMMUTABLE:
        kind.__copy__ = kind.__deepcopy__ = _itself


def _itself(value: Any, _memo: object = None) -> Any:
    return value
