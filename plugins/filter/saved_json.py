"""Reads what a role has saved in a ConfigMap or a Secret."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object


def saved_json(text: str) -> Object:
    """Returns the mapping in a JSON text, or {} if a person's edit has left something else.

    The role then goes on as if the entry had been deleted, and writes it again. An error would stop all healing.
    """
    try:
        found = json.loads(text)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"saved_json": saved_json}
