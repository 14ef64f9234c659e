"""Reads ansible-core's data files: its task keywords and its plugin redirects."""

import functools
import importlib.util
from pathlib import Path
from typing import Any

from rolecall.config import ansible_core
from rolecall.galaxy import installed, yaml_nodes

_UNDOCUMENTED = ("listen", "loop_with")


def folder(core: ansible_core.Core) -> Path:
    if core.folder and ansible_core.is_installed(core):
        return core.folder / "ansible"
    spec = importlib.util.find_spec("ansible")
    assert spec and spec.origin
    return Path(spec.origin).parent


@functools.cache
def keywords() -> frozenset[str]:
    return frozenset(
        (*yaml_nodes.fields(yaml_nodes.read(folder(ansible_core.current()) / "keyword_desc.yml")), *_UNDOCUMENTED)
    )


@functools.cache
def routing(core: Path) -> dict[str, Any]:
    """Redirects for the plugins that have moved from ansible-core to collections."""
    return installed.routing_in(core / "config/ansible_builtin_runtime.yml")


def redirect(routes: dict[str, Any], section: str, name: str) -> str:
    entry = (routes.get(section) or {}).get(name)
    return str(entry.get("redirect") or "") if isinstance(entry, dict) else ""
