"""Notices that code or settings which the server has loaded were edited. Roles and templates are read by each run."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import ansible
from ansible import constants
from ansible.plugins import loader

Stamp = tuple[int, int] | None


class Stamps:
    def __init__(self, loading_began: int) -> None:
        self._stamps: dict[Path, Stamp] = {}
        for path in {*_settings(), *_loaded_code()}:
            stamp = _stamp(path)
            # A file saved while it was being loaded may have been read before or after.
            self._stamps[path] = (0, 0) if stamp and loading_began <= stamp[0] <= time.time_ns() else stamp

    def outdated(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def _settings() -> Iterator[Path]:
    """The stamp of a folder changes when a file comes or goes. A path that does not exist yet is watched too."""
    yield from (Path("ansible.cfg"), Path(constants.CONFIG_FILE or "ansible.cfg"))
    for _, plugins in loader.get_all_plugin_loaders():
        for folder in (Path(name).expanduser() for name in plugins.config or ()):
            yield from (folder, *folder.glob("*.py"))
    for root in constants.COLLECTIONS_PATHS:
        folder = Path(root, "ansible_collections").expanduser()
        yield from (folder, *folder.glob("*/"))


def _loaded_code() -> Iterator[Path]:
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


def _stamp(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ctime_ns, found.st_ino
