"""The collections on this machine, read from their files. Nothing of them is imported."""

import contextlib
import importlib.metadata
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml
from packaging.version import Version

from rolecall.galaxy import nodes, versions
from rolecall.util import safe_yaml

FOLDER = "ansible_collections"


@dataclass(frozen=True)
class Collection:
    name: str
    folder: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}" if self.version else self.name

    def holds(self, path: Path) -> bool:
        return any(path.is_relative_to(self.folder / part) for part in ("roles", "playbooks"))

    @property
    def version(self) -> Version | None:
        return versions.parse(self._about.get("version"))

    @property
    def repository(self) -> str:
        return str(self._about.get("repository") or "")

    @property
    def dependencies(self) -> dict[str, str]:
        return {str(name): str(wanted) for name, wanted in _mapping(self._about.get("dependencies")).items()}

    @cached_property
    def requires_ansible(self) -> str:
        """Only that line is parsed: every start asks this of every collection, and some of these files are huge."""
        with contextlib.suppress(OSError, ValueError, yaml.YAMLError):
            runtime = (self.folder / "meta/runtime.yml").read_text(encoding="utf-8-sig")
            if found := re.search(r"""^["']?requires_ansible["']?:(.*(?:\n[ \t].*)*)""", runtime, re.MULTILINE):
                return str(safe_yaml.load(found[1], yaml.BaseLoader) or "")
        return ""

    @cached_property
    def routing(self) -> dict[str, Any]:
        return routing_in(self.folder / "meta/runtime.yml")

    @cached_property
    def _about(self) -> dict[str, Any]:
        return about(self.folder)


def about(folder: Path) -> dict[str, Any]:
    """What a collection says of itself, whether it was built or is a checkout."""
    with contextlib.suppress(OSError, ValueError):
        return about_in((folder / "MANIFEST.json").read_bytes())
    return _settings(folder / "galaxy.yml")


def about_in(manifest: bytes) -> dict[str, Any]:
    return _mapping(_mapping(json.loads(manifest)).get("collection_info"))


def routing_in(file: Path) -> dict[str, Any]:
    return _mapping(_settings(file).get("plugin_routing"))


def under(roots: Iterable[Path | str]) -> dict[str, Collection]:
    """As for Ansible, the first copy of each counts, and a root may be given with or without its last folder."""
    found: dict[str, Collection] = {}
    for root in (Path(root).expanduser() for root in roots):
        with contextlib.suppress(OSError):
            for folder in sorted((root if root.name == FOLDER else root / FOLDER).glob("*/*/")):
                name = f"{folder.parent.name}.{folder.name}"
                if "__pycache__" not in name and re.fullmatch(r"\w+\.\w+", name):
                    found.setdefault(name, Collection(name, folder.absolute()))
    return found


@cache
def with_ansible() -> dict[str, Collection]:
    """Those that the pip package `ansible` has brought. Other packages put theirs in the same folder."""
    try:
        package = importlib.metadata.distribution("ansible")
    except importlib.metadata.PackageNotFoundError:
        return {}
    listed = re.findall(rf"\n{FOLDER}/(\w+)/(\w+)/MANIFEST\.json,", package.read_text("RECORD") or "")
    there = under([str(package.locate_file(""))])
    return {name: there[name] for name in map(".".join, listed) if name in there}


def _settings(file: Path) -> dict[str, Any]:
    try:
        return _mapping(safe_yaml.load(file.read_bytes(), nodes.LOADER))
    except (OSError, ValueError, yaml.YAMLError):
        return {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
