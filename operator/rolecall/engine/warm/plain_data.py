"""Quickly distinguishes plain data from Ansible's tagged, lazy and encrypted values, using C code only."""

import contextlib
import json
import marshal
from typing import Any

SCALARS = frozenset({str, int, float, bool, type(None)})
NOT_PLAIN: Any = object()


def marshalled(value: Any) -> bytes | None:
    """Serializes `value`, or returns None if any part is not exactly a built-in type. `marshal` refuses subclasses."""
    try:
        return marshal.dumps(value)
    except ValueError:
        return None


def copy(value: Any) -> Any:
    """A deep copy of a value that JSON can represent exactly. For any other value, NOT_PLAIN."""
    if type(value) in SCALARS:
        return value
    if marshalled(value):
        with contextlib.suppress(TypeError, ValueError):  # bytes, or a set
            if (copied := json.loads(json.dumps(value))) == value:  # unequal for a tuple, or a key that is not text
                return copied
    return NOT_PLAIN
