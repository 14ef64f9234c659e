"""Carries the results of pure computations on role files from a run back to the server, for later runs to inherit.

Entries are keyed by the whole text that they came from, so an edit simply misses. Nothing that came from a resource
is put here, and nothing at all by a run that has a vault password.
"""

import os
import pickle
from collections.abc import Hashable
from pathlib import Path
from typing import Any

_MOST_ENTRIES = 20_000

_known: dict[Hashable, Any] = {}
_new: dict[Hashable, bytes] = {}
_inherited: set[Hashable] = set()
_folder = Path()


def keep_in(folder: Path) -> None:
    global _folder
    _folder = folder
    folder.mkdir(exist_ok=True)
    for file in folder.iterdir():  # made with plugins that have since been edited
        file.unlink()


def recall(key: Hashable) -> Any:
    return _known.get(key)


def take(key: Hashable) -> Any:
    """For a value that its user may change. Each fork has a copy of its own, but only one."""
    if key in _known:
        _inherited.add(key)
    return _known.pop(key, None)


def remember(key: Hashable, value: object, *, for_this_run: bool = True, for_later_runs: bool = True) -> None:
    if for_later_runs and key not in _inherited:
        _new[key] = pickle.dumps(value)
    if for_this_run:
        _known[key] = value


def hand_back() -> None:
    """In a fork, before it ends."""
    if _new:
        draft = Path(os.environ["TMPDIR"], f"learnt-{os.getpid()}")
        draft.write_bytes(pickle.dumps(_new))
        draft.replace(_folder / draft.name)
        _new.clear()


def take_in() -> None:
    """In the server, before it forks."""
    for file in _folder.iterdir():
        if len(_known) > _MOST_ENTRIES:
            _known.clear()
        _known.update((key, pickle.loads(value)) for key, value in pickle.loads(file.read_bytes()).items())
        file.unlink()
