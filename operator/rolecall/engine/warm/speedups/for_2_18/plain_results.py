"""Marks a task's result as unsafe, and strips its internal keys, with fast checks for exact types.

Why: Ansible walks each result several times, and checks each value against six abstract types.

Guard: any other type is left to Ansible.
"""

import functools
from collections.abc import Collection, Mapping
from typing import Any

from ansible.executor import task_result
from ansible.plugins import callback, strategy
from ansible.utils import unsafe_proxy
from ansible.vars import clean

_FINAL = frozenset({unsafe_proxy.AnsibleUnsafeText, int, float, bool, type(None)})
_LEAVES = _FINAL | {str}
_strip_any = clean.strip_internal_keys


def install() -> None:
    unsafe_proxy._wrap_dict = _marked_map
    for module in (clean, task_result, callback, strategy):
        module.strip_internal_keys = _stripped


def _marked_map(value: Mapping[Any, Any]) -> dict[Any, Any]:
    return {
        key if type(key) in _FINAL else _marked_key(key): item if type(item) in _FINAL else _marked(item)
        for key, item in value.items()
    }


@functools.lru_cache(maxsize=4096, typed=True)
def _marked_key(key: Any) -> Any:
    """Objects repeat a few keys many times. Sharing them makes each later copy cheaper too."""
    return _marked(key)


def _marked(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return unsafe_proxy.AnsibleUnsafeText(value)
    if kind is dict:
        return _marked_map(value) if value else {}
    if kind is list:
        return [item if type(item) in _FINAL else _marked(item) for item in value]
    return unsafe_proxy.wrap_var(value)


def _stripped(dirty: Any, exceptions: Collection[str] | None = None) -> Any:
    if type(dirty) is dict:
        for key in [key for key in dirty if isinstance(key, str) and key.startswith("_ansible_")]:
            if key not in (exceptions or ()):
                del dirty[key]
    elif type(dirty) is not list:
        return _strip_any(dirty, exceptions)
    for item in dirty.values() if type(dirty) is dict else dirty:
        if type(item) in (dict, list):
            if item:
                _stripped(item, exceptions)
        elif type(item) not in _LEAVES:
            _strip_any([item], exceptions)
    return dirty
