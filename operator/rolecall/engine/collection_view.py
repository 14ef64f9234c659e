"""Changes which copy of a collection a run finds, if any. Ansible takes only whole folders, so these are of links."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.config import ansible_config
from rolecall.config.ansible_core import Core

_PATH = "ANSIBLE_COLLECTIONS_PATH"

Folders = Mapping[str, Path]  # by the names of their collections


@dataclass(frozen=True)
class Links:
    first: Mapping[Core, str]
    configured: Sequence[str]
    last: Sequence[str]

    def environment(self, core: Core, given: Mapping[str, str]) -> dict[str, str]:
        if core not in self.first and not self.last:
            return {}
        folders = [self.first.get(core), *([given[_PATH]] if _PATH in given else self.configured), *self.last]
        hiding = {"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"} if self.last else {}
        return {_PATH: os.pathsep.join(filter(None, folders)), **hiding}


@dataclass(frozen=True)
class View:
    preferred: Mapping[Core, Folders] = field(default_factory=dict)  # before the collections path
    from_python: Folders | None = None  # in place of all those on Python's path

    def linked(self, folder: Path, project: Path, ours: str | None) -> Links:
        """`ours` is the root in which a checkout is the collection rolecall.ops."""
        first = {core: _link(folder / core.name, folders) for core, folders in self.preferred.items()}
        last = [] if self.from_python is None else [ours or "", _link(folder / "python", self.from_python)]
        return Links(first, ansible_config.collections_path(project), last)


def _link(root: Path, folders: Folders) -> str:
    for name, folder in folders.items():
        link = root.joinpath("ansible_collections", *name.split("."))
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(folder)
    return str(root)
