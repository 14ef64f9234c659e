"""Size limits for a resource and for a run's output. docs/operate/security.md lists them too."""

import json
from typing import Any

from rolecall.kube.objects import Object

MAX_SPEC_BYTES = 512 * 2**10
MAX_DEPTH = 64
MAX_STATUS_SIZE = 256 * 2**10
MAX_OUTPUT = 2**20


def violation(resource: Object) -> str | None:
    """Why the resource is too large or too deeply nested to run, or None."""
    for name, part in resource.items():
        if name != "metadata" and (path := _too_deep(part, MAX_DEPTH)) is not None:
            return f"{'.'.join([name, *path[:4]])} is nested more than {MAX_DEPTH} levels deep. Flatten it."
    size = len(json.dumps(resource.get("spec"), ensure_ascii=False).encode(errors="replace"))
    if size > MAX_SPEC_BYTES:
        limit = MAX_SPEC_BYTES // 2**10
        return f"spec has {size // 2**10} KiB, and the limit is {limit} KiB. Move large values to a ConfigMap."
    return None


def _too_deep(value: Any, levels: int) -> list[str] | None:
    if not isinstance(value, dict | list):
        return None
    if not levels:
        return []
    for name, item in value.items() if isinstance(value, dict) else enumerate(value):
        if (path := _too_deep(item, levels - 1)) is not None:
            return [str(name)[:60], *path]
    return None
