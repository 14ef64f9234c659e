"""A cache that lasts between runs. A run sends its new entries to the server, and later forks inherit them.

It holds results of pure computations on role files. The key includes the whole source text, so an edit is just a cache
miss. Nothing from a resource is stored here, and a run that has a vault password sends nothing.
"""

import os
import pickle
from collections.abc import Hashable
from pathlib import Path
from typing import Any

_MAX_ENTRIES = 20_000

_entries: dict[Hashable, Any] = {}
_new: dict[Hashable, bytes] = {}
_inherited: set[Hashable] = set()
_folder = Path()


def use_folder(folder: Path) -> None:
    global _folder
    _folder = folder
    _new.clear()  # what preloading has put is here already
    folder.mkdir(exist_ok=True)
    for file in folder.iterdir():  # left from before a restart, so possibly built with outdated plugins
        file.unlink()


def get(key: Hashable) -> Any:
    return _entries.get(key)


def pop(key: Hashable) -> Any:
    """Removes and returns a value that the caller may modify. Each fork inherits only one copy of it."""
    if key in _entries:
        _inherited.add(key)
    return _entries.pop(key, None)


def put(key: Hashable, value: object, *, for_this_run: bool = True, for_later_runs: bool = True) -> None:
    if for_later_runs and key not in _inherited:
        _new[key] = pickle.dumps(value)
    if for_this_run:
        _entries[key] = value


def send_to_server() -> None:
    """Writes this process's new entries to a file. Called in a fork, before it exits."""
    if _new:
        draft = Path(os.environ["TMPDIR"], f"cache-{os.getpid()}")
        draft.write_bytes(pickle.dumps(_new))
        draft.replace(_folder / draft.name)
        _new.clear()


def load_from_runs() -> bool:
    """Loads the entries that runs have sent, and returns whether there were any. Called in the server."""
    files = list(_folder.iterdir())
    for file in files:
        if len(_entries) > _MAX_ENTRIES:
            _entries.clear()
        _entries.update((key, pickle.loads(value)) for key, value in pickle.loads(file.read_bytes()).items())
        file.unlink()
    return bool(files)
