"""Skips the template engine for variables that are plain data.

Why: when a template gives a list of pods, Ansible wraps, templates, audits and unwraps each value in it.

Guard: only untagged values. Ansible renders only strings that are tagged as trusted, and audits only tags and markers.
"""

import copy
from collections.abc import Iterator
from typing import Any

from ansible._internal._templating import _access, _engine, _jinja_bits, _lazy_containers

from rolecall.engine.warm import plain_data

_UNTAGGED = plain_data.SCALARS | {dict, list}


def install() -> None:
    access, template = _access.AnsibleAccessContext.access, _engine.TemplateEngine.template
    finalize_dict, finalize_list = _jinja_bits._finalize_dict, _jinja_bits._finalize_list

    def audit(context: Any, value: Any) -> None:
        if type(value) not in _UNTAGGED:
            access(context, value)

    def render(engine: Any, variable: Any, **options: Any) -> Any:
        if isinstance(variable, set):  # Ansible would hand out the play's own, which later tasks share in this process
            variable = copy.copy(variable)
        return variable if type(variable) is str else template(engine, variable, **options)

    def items(container: Any, mode: Any) -> Iterator[tuple[Any, Any]]:
        if type(container) is not _lazy_containers._AnsibleLazyTemplateDict:
            yield from finalize_dict(container, mode)
            return
        for key, held in list(dict.items(container)):
            if type(key) is str and (copied := _untouched_copy(held)) is not plain_data.NOT_PLAIN:
                yield key, copied
            else:
                yield from finalize_dict({key: container[key]}, mode)

    def elements(container: Any, mode: Any) -> Iterator[Any]:
        if type(container) is not _lazy_containers._AnsibleLazyTemplateList:
            yield from finalize_list(container, mode)
            return
        for index, held in enumerate(list.copy(container)):
            copied = _untouched_copy(held)
            yield from finalize_list([container[index]], mode) if copied is plain_data.NOT_PLAIN else (copied,)

    _access.AnsibleAccessContext.access, _engine.TemplateEngine.template = audit, render
    _jinja_bits._finalize_dict, _jinja_bits._finalize_list = items, elements


def _untouched_copy(held: Any) -> Any:
    return plain_data.copy(held.value) if type(held) is _lazy_containers._LazyValue else plain_data.NOT_PLAIN
