"""Caches parsed YAML files for later runs."""

from collections.abc import Callable, Hashable
from typing import Any

from ansible.utils.display import Display

from rolecall.engine.warm import cache


def get_or_parse(key: Hashable, parse: Callable[[], Any]) -> Any:
    """Returns the cached result, or parses. A file that causes a warning is not cached, so that every run warns."""
    if (found := cache.pop(key)) is not None:
        return found
    display = Display()
    warnings: list[object] = []
    for method in ("warning", "deprecated"):
        setattr(display, method, _recording(getattr(display, method), warnings))
    try:
        parsed = parse()
    finally:
        del display.warning, display.deprecated
    if not warnings:
        cache.put(key, parsed, for_this_run=False)
    return parsed


def _recording(method: Any, warnings: list[object]) -> Any:
    def record(*arguments: Any, **options: Any) -> None:
        _skip_stackwalk = True
        warnings.append(arguments)
        method(*arguments, **options)

    return record
