"""Skips Ansible's recursive passes over a result that is plain data.

Why: each result is walked value by value in Python, several times: to scrub secrets, to drop internal keys, and to
turn tagged types into plain ones. A Kubernetes object is large, is already plain, and holds none of those.

Guard: any part that is not plain, and any result of a module that has a secret to scrub, takes the normal path.
"""

from typing import Any

from ansible.module_utils import basic
from ansible.module_utils._internal import _datatag
from ansible.utils import vars as variables
from ansible.vars import clean

from rolecall.engine.warm import plain_data


def install() -> None:
    to_native, strip, remove_values = (
        variables.transform_to_native_types,
        clean.strip_internal_keys,
        basic.remove_values,
    )

    def transform_to_native_types(value: Any, *arguments: Any, **options: Any) -> Any:
        def walk(part: Any) -> Any:
            kind = type(part)
            if (copied := plain_data.copy(part)) is not plain_data.NOT_PLAIN:
                return copied
            if kind is _datatag._AnsibleTaggedStr:
                return str.__str__(part)
            if kind in (dict, _datatag._AnsibleTaggedDict):
                return {walk(key): walk(item) for key, item in part.items()}
            if kind in (list, _datatag._AnsibleTaggedList):
                return [walk(item) for item in part]
            return to_native(part, *arguments, **options)

        return walk(value)

    def strip_internal_keys(dirty: Any, *arguments: Any, **options: Any) -> Any:
        whole = type(dirty) in (dict, list) and plain_data.marshalled(dirty)
        return dirty if whole and b"_ansible_" not in whole else strip(dirty, *arguments, **options)

    def scrub(value: Any, secrets: Any) -> Any:
        copied = plain_data.NOT_PLAIN if secrets else plain_data.copy(value)
        return remove_values(value, secrets) if copied is plain_data.NOT_PLAIN else copied

    variables.transform_to_native_types = transform_to_native_types
    clean.strip_internal_keys = strip_internal_keys  # it recurses by this name
    basic.remove_values = scrub
