"""Parsed YAML files, kept for later runs."""

from collections.abc import Callable, Hashable
from typing import Any

from ansible.utils.display import Display

from rolecall.engine.warm import memory


def recall_or_parse(key: Hashable, parse: Callable[[], Any]) -> Any:
    """A file that gives a warning is not kept, so that each run gives it."""
    if (found := memory.take(key)) is not None:
        return found
    display = Display()
    said: list[object] = []
    for method in ("warning", "deprecated"):
        setattr(display, method, _noting(getattr(display, method), said))
    try:
        parsed = parse()
    finally:
        del display.warning, display.deprecated
    if not said:
        memory.remember(key, parsed, for_this_run=False)
    return parsed


def _noting(method: Any, said: list[object]) -> Any:
    def noted(*arguments: Any, **options: Any) -> None:
        _skip_stackwalk = True
        said.append(arguments)
        method(*arguments, **options)

    return noted
