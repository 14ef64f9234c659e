"""Marks results and facts as unsafe by their exact types, and cleans the same facts once.

Why: for each task, Ansible copies all facts four times, and asks of each value whether it is any of six abstract types.

Guard: any other type is left to Ansible, facts are cleaned again when they differ, and each task still gets copies.
"""

from collections.abc import Mapping
from typing import Any

from ansible.utils import unsafe_proxy
from ansible.vars import manager

_FINAL = frozenset({unsafe_proxy.AnsibleUnsafeText, int, float, bool, type(None)})


def install() -> None:
    clean_facts = manager.clean_facts
    last: list[Any] = []

    def clean(facts: Any) -> Any:
        """Its caller passes a copy, and copies the result."""
        if not last or last[0] != facts:
            last[:] = facts, clean_facts(facts)
        return last[1]

    unsafe_proxy._wrap_dict, manager.clean_facts = _marked_map, clean


def _marked_map(value: Mapping[Any, Any]) -> dict[Any, Any]:
    return {
        key if type(key) in _FINAL else _marked(key): item if type(item) in _FINAL else _marked(item)
        for key, item in value.items()
    }


def _marked(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return unsafe_proxy.AnsibleUnsafeText(value)
    if kind is dict:
        return _marked_map(value)
    if kind is list:
        return [item if type(item) in _FINAL else _marked(item) for item in value]
    return unsafe_proxy.wrap_var(value)
