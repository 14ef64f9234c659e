"""Converts Ansible's lazy containers, which run the template engine at every access, to plain dicts and lists."""

from __future__ import annotations

from typing import Any


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value
