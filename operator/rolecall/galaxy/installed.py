"""Reads the collections installed on this machine from their files, without importing them."""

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

from rolecall.galaxy import versions, yaml_nodes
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
        return versions.parse(self._metadata.get("version"))

    @property
    def repository(self) -> str:
        return str(self._metadata.get("repository") or "")

    @property
    def dependencies(self) -> dict[str, str]:
        return {str(name): str(wanted) for name, wanted in _mapping(self._metadata.get("dependencies")).items()}

    @cached_property
    def requires_ansible(self) -> str:
        """Parses only this key of runtime.yml, because it is read for every collection at start-up and can be huge."""
        with contextlib.suppress(OSError, ValueError, yaml.YAMLError):
            runtime = (self.folder / "meta/runtime.yml").read_text(encoding="utf-8-sig")
            if found := re.search(r"""^["']?requires_ansible["']?:(.*(?:\n[ \t].*)*)""", runtime, re.MULTILINE):
                return str(safe_yaml.load(found[1], yaml.BaseLoader) or "")
        return ""

    @cached_property
    def routing(self) -> dict[str, Any]:
        return routing_in(self.folder / "meta/runtime.yml")

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return metadata(self.folder)


def metadata(folder: Path) -> dict[str, Any]:
    """A collection's metadata: from MANIFEST.json if it was built, or from galaxy.yml in a checkout."""
    with contextlib.suppress(OSError, ValueError):
        return metadata_in((folder / "MANIFEST.json").read_bytes())
    return _read_yaml(folder / "galaxy.yml")


def metadata_in(manifest: bytes) -> dict[str, Any]:
    return _mapping(_mapping(json.loads(manifest)).get("collection_info"))


def routing_in(file: Path) -> dict[str, Any]:
    return _mapping(_read_yaml(file).get("plugin_routing"))


def under(roots: Iterable[Path | str]) -> dict[str, Collection]:
    """The collections under these roots.

    As in Ansible, the first copy wins, and a root may end in ansible_collections.
    """
    found: dict[str, Collection] = {}
    for root in (Path(root).expanduser() for root in roots):
        with contextlib.suppress(OSError):
            for folder in sorted((root if root.name == FOLDER else root / FOLDER).glob("*/*/")):
                name = f"{folder.parent.name}.{folder.name}"
                if "__pycache__" not in name and re.fullmatch(r"\w+\.\w+", name):
                    found.setdefault(name, Collection(name, folder.absolute()))
    return found


@cache
def from_ansible_package() -> dict[str, Collection]:
    """The collections that the `ansible` pip package installed. Other packages use the same folder."""
    try:
        package = importlib.metadata.distribution("ansible")
    except importlib.metadata.PackageNotFoundError:
        return {}
    listed = re.findall(rf"\n{FOLDER}/(\w+)/(\w+)/MANIFEST\.json,", package.read_text("RECORD") or "")
    there = under([str(package.locate_file(""))])
    return {name: there[name] for name in map(".".join, listed) if name in there}


def _read_yaml(file: Path) -> dict[str, Any]:
    try:
        return _mapping(safe_yaml.load(file.read_bytes(), yaml_nodes.LOADER))
    except (OSError, ValueError, yaml.YAMLError):
        return {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
