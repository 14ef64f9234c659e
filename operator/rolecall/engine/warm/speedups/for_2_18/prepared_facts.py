"""Marks and cleans the gathered facts once, and gives each task a quick copy.

Why: for each task, Ansible copies all facts four times, and asks of each value whether it is any of six abstract types.

Guard: they are prepared again once any fact is another object, and each task still gets its own lists and maps.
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
        twin = value.copy()
        for key, copy_item in inner:
            twin[key] = copy_item()
        return twin

    return copy if inner else value.copy
