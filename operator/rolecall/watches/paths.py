"""Finds the playbook or role that a watch names, in Operator SDK's order."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rolecall import bundle

_DEFAULT_COLLECTIONS = ("/usr/share/ansible/collections", "~/.ansible/collections")


def playbook_candidates(playbook: str, bases: Sequence[Path]) -> list[Path]:
    return [base / playbook for base in bases]


def role_candidates(role: str, bases: Sequence[Path]) -> list[Path]:
    if Path(role).is_absolute():
        return [Path(role)]
    candidates = list(_in_collections(role))
    for folder in _from_environment("ANSIBLE_ROLES_PATH"):
        candidates += [Path(folder, role), Path(folder, "roles", role)]
    for base in bases:
        candidates += [base / "roles" / role, base / role]
    return candidates


def _in_collections(role: str) -> Iterator[Path]:
    if role.count(".") != 2 or "/" in role:
        return
    namespace, collection, name = role.split(".")
    installed_by_pip = [folder for folder in sys.path if Path(folder, "ansible_collections").is_dir()]
    for folder in (*(_from_environment("ANSIBLE_COLLECTIONS_PATH") or _DEFAULT_COLLECTIONS), *installed_by_pip):
        yield Path(folder, "ansible_collections", namespace, collection, "roles", name).expanduser()
    if (namespace, collection) == ("rolecall", "ops"):
        yield bundle.ROOT / "roles" / name


def _from_environment(name: str) -> list[str]:
    return [folder for folder in os.environ.get(name, "").split(":") if folder]
