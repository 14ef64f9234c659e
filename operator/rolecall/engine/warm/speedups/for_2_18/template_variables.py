"""Copies only the variables that a template file reads.

Why: for each file, the `template` lookup makes a deep copy of every variable of the play, such as all the objects
that the role has read.

Guard: a variable is still copied before the template sees it, and values that were shared are shared by the copies.
"""

import copy
from typing import Any

from ansible.plugins.lookup import template

from rolecall.engine.warm import api


def install() -> None:
    template.deepcopy = _CopiedOnRead
    for immutable in api.core.IMMUTABLE:
        immutable.__deepcopy__ = lambda text, _: text  # type: ignore[attr-defined]


class _CopiedOnRead(dict[str, Any]):
    """A deep copy of `original`, made one item at a time."""

    def __init__(self, original: dict[str, Any]) -> None:
        super().__init__(original)
        self._original = original
        self._shared = dict(self)
        self._copies: dict[int, Any] = {}

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        if name in self._shared and self._shared.pop(name) is value:  # else it has been copied or replaced
            value = self[name] = copy.deepcopy(self._original[name], self._copies)
        return value
