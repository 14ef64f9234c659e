"""Marks the gathered facts as unsafe and cleans them once, and gives each task a fast copy.

Why: for each task, Ansible copies all facts four times, and checks each value against six abstract types.

Guard: the facts are prepared again when any of them is replaced, and each task still gets its own lists and dicts.
"""

import operator
from collections.abc import Callable
from typing import Any

from ansible import constants
from ansible.utils.unsafe_proxy import wrap_var
from ansible.vars import manager


def install() -> None:
    if constants.INJECT_FACTS_AS_VARS:  # then `manager` marks only what it passes to these two, or gets from them
        namespace, clean = manager.namespace_facts, manager.clean_facts
        manager.namespace_facts = _once(lambda facts: namespace(wrap_var(facts)))
        manager.clean_facts = _once(lambda facts: wrap_var(clean(wrap_var(facts))))
        manager.wrap_var = lambda facts: facts


def _once(prepare: Callable[[Any], Any]) -> Callable[[Any], Any]:
    known: list[Any] = []
    copy: Callable[[], Any] | None = None

    def prepared(facts: Any) -> Any:
        nonlocal known, copy
        given = [*facts, *facts.values()]
        if not copy or len(given) != len(known) or not all(map(operator.is_, given, known)):
            known, copy = given, _copier(prepare(facts))
        return copy()

    return prepared


def _copier(value: Any) -> Callable[[], Any]:
    items = value.items() if isinstance(value, dict) else enumerate(value)
    inner = [(key, _copier(item)) for key, item in items if isinstance(item, dict | list)]

    def copy() -> Any:
        copied = value.copy()
        for key, copy_item in inner:
            copied[key] = copy_item()
        return copied

    return copy if inner else value.copy
