"""Undoes the changes that a task makes through `vars`, as in `vars.ports.append(80)`.

On ansible-core 2.18 a template gets a copy of every variable except `vars`, which holds the play's own lists and dicts.
A forked worker takes its changes with it when it exits. A task in the run's own process would leave them behind.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from ansible.template.vars import AnsibleJ2Vars

_read_variable = AnsibleJ2Vars.__getitem__
_unsaved: list[Any] = []
_saved: dict[int, tuple[Any, Any]] = {}


@contextlib.contextmanager
def restored(task_variables: dict[str, Any]) -> Iterator[None]:
    """Gives each list and dict its earlier contents at the end. They are saved only if a template reads `vars`."""
    _unsaved.append(task_variables)
    try:
        yield
    finally:
        for container, contents in _saved.values():
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(contents)
        _unsaved.clear()
        _saved.clear()


def _save_and_read_variable(variables: Any, name: str) -> Any:
    while name == "vars" and _unsaved:
        value = _unsaved.pop()
        if isinstance(value, dict | list) and id(value) not in _saved:
            _saved[id(value)] = value, value.copy()
            _unsaved.extend(value.values() if isinstance(value, dict) else value)
    return _read_variable(variables, name)


AnsibleJ2Vars.__getitem__ = _save_and_read_variable
