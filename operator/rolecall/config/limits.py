"""How much of a resource, and of what a run says, the operator takes on. docs/operate/security.md lists these too."""

import json
from typing import Any

from rolecall.kube.objects import Object

LARGEST_SPEC = 512 * 2**10
DEEPEST = 64
LARGEST_STATUS = 256 * 2**10
LONGEST_OUTPUT = 2**20


def refusal(resource: Object) -> str | None:
    for name, part in resource.items():
        if name != "metadata" and (path := _too_deep(part, DEEPEST)) is not None:
            return f"{'.'.join([name, *path[:4]])} is nested more than {DEEPEST} levels deep. Flatten it."
    size = len(json.dumps(resource.get("spec"), ensure_ascii=False).encode(errors="replace"))
    if size > LARGEST_SPEC:
        return f"spec has {size // 2**10} KiB, and the limit is {LARGEST_SPEC // 2**10}. Move the bulk to a ConfigMap."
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
