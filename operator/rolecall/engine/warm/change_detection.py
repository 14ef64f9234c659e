"""Detects edits to the code and settings that the server has loaded, so that the server can restart.

Roles and templates need no check, because each run reads them again.
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import ansible
from ansible import constants
from ansible.plugins import loader

FileVersion = tuple[int, int] | None


class FileSnapshot:
    """The ctime and inode of each loaded file."""

    def __init__(self, loading_began: int) -> None:
        self._versions: dict[str, FileVersion] = {}
        for path in map(str, {*_config_paths(), *_loaded_code()}):
            version = _version_of(path)
            # A file saved during loading may have been loaded in its old form, so treat it as changed.
            self._versions[path] = (0, 0) if version and loading_began <= version[0] <= time.time_ns() else version

    def has_changed(self) -> bool:
        return any(_version_of(path) != version for path, version in self._versions.items())


def _config_paths() -> Iterator[Path]:
    """Config files and plugin folders, even if missing. A folder's ctime changes when a file is added or removed."""
    yield from (Path("ansible.cfg"), Path(constants.CONFIG_FILE or "ansible.cfg"))
    for _, plugins in loader.get_all_plugin_loaders():
        for folder in (Path(name).expanduser() for name in plugins.config or ()):
            yield from (folder, *folder.glob("*.py"))
    for root in constants.COLLECTIONS_PATHS:
        folder = Path(root, "ansible_collections").expanduser()
        yield from (folder, *folder.glob("*/"))


def _loaded_code() -> Iterator[Path]:
    """The files and package folders, at any depth, of loaded plugins that are not part of Ansible itself."""
    installed = str(Path(ansible.__file__).parents[1])
    for name, module in list(sys.modules.items()):
        if name.startswith("ansible.plugins."):
            if not (file := module.__file__ or installed).startswith(installed):
                yield Path(file)
        elif name.startswith("ansible_collections.") and name.count(".") >= 2 and name.split(".")[1] != "ansible":
            path = Path(module.__file__ or "")
            yield path
            if name.count(".") == 2:  # the collection itself
                yield path.parent / "meta" / "runtime.yml"
            elif hasattr(module, "__path__"):
                yield path.parent


def _version_of(path: str) -> FileVersion:
    try:
        found = os.stat(path)  # noqa: PTH116  (faster, for hundreds of files before each run)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_ino
