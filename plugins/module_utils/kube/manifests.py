"""Compares wanted manifests with existing objects."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def checksum_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def holds(found: Any, wanted: Any) -> bool:
    """Whether `found` has every field of `wanted`. Extra keys are ignored, and a missing field equals an empty one."""
    if isinstance(wanted, dict) and isinstance(found, Mapping):
        return all(holds(found.get(name), value) for name, value in wanted.items())
    if isinstance(wanted, list) and isinstance(found, list):
        return len(found) == len(wanted) and all(map(holds, found, wanted))
    return bool(found == wanted or (found is None and not wanted))
