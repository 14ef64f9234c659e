"""Tells plain data from Ansible's tagged, lazy and encrypted values, at the speed of C."""

import contextlib
import json
import marshal
from typing import Any

SCALARS = frozenset({str, int, float, bool, type(None)})
NOT_PLAIN: Any = object()


def frozen(value: Any) -> bytes | None:
    """None unless all of it has exact built-in types: `marshal` refuses every subclass."""
    try:
        return marshal.dumps(value)
    except ValueError:
        return None


def copy(value: Any) -> Any:
    """A deep copy of what JSON could hold as it is, or NOT_PLAIN."""
    if type(value) in SCALARS:
        return value
    if frozen(value):
        with contextlib.suppress(TypeError, ValueError):  # bytes, or a set
            if (twin := json.loads(json.dumps(value))) == value:  # unequal for a tuple, or a key that is not text
                return twin
    return NOT_PLAIN
