"""Controls which copy of a collection a run finds, and hides collections that it should not find.

Ansible's collections path takes only whole folders, so this builds folders of symlinks. The galaxy package decides what
goes in them.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.config import ansible_config
from rolecall.config.ansible_core import Core

_PATH = "ANSIBLE_COLLECTIONS_PATH"

Folders = Mapping[str, Path]  # by collection name


@dataclass(frozen=True)
class Links:
    """The folders of symlinks that go before and after the configured collections path."""

    first: Mapping[Core, str]
    configured: Sequence[str]
    last: Sequence[str]

    def environment(self, core: Core, given: Mapping[str, str]) -> dict[str, str]:
        if core not in self.first and not self.last:
            return {}
        folders = [self.first.get(core), *([given[_PATH]] if _PATH in given else self.configured), *self.last]
        no_sys_path = {"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"} if self.last else {}
        return {_PATH: os.pathsep.join(filter(None, folders)), **no_sys_path}


@dataclass(frozen=True)
class View:
    """The collections that runs should see."""

    preferred: Mapping[Core, Folders] = field(default_factory=dict)  # searched before the collections path
    from_python: Folders | None = None  # if set, replaces all collections on Python's path

    def linked(self, folder: Path, project: Path, checkout_root: str | None) -> Links:
        """Creates the symlinks in `folder`. `checkout_root` holds rolecall.ops when running from a git checkout."""
        first = {core: _link(folder / core.name, folders) for core, folders in self.preferred.items()}
        last = [] if self.from_python is None else [checkout_root or "", _link(folder / "python", self.from_python)]
        return Links(first, ansible_config.collections_path(project), last)


def _link(root: Path, folders: Folders) -> str:
    for name, folder in folders.items():
        link = root.joinpath("ansible_collections", *name.split("."))
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(folder)
    return str(root)
