"""Finds the playbook, role or collection that a watch names, in Operator SDK's order."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rolecall import bundle
from rolecall.config import ansible_config, project


def playbook_candidates(playbook: str, bases: Sequence[Path]) -> list[Path]:
    return [*(base / playbook for base in bases), *_outside_the_image(playbook, bases)]


def role_candidates(role: str, bases: Sequence[Path]) -> list[Path]:
    if Path(role).is_absolute():
        return [Path(role), *_outside_the_image(role, bases)]
    candidates = list(_in_collections(role, bases))
    for folder in _from_environment("ANSIBLE_ROLES_PATH"):
        candidates += [Path(folder, role), Path(folder, "roles", role)]
    for base in bases:
        candidates += [base / "roles" / role, base / role]
    return candidates


def _outside_the_image(path: str, bases: Sequence[Path]) -> list[Path]:
    """Maps a path under /opt/ansible, which older projects use, to the same path in the project."""
    is_in_image = Path(path).is_relative_to(project.IN_THE_IMAGE)
    return [base / Path(path).relative_to(project.IN_THE_IMAGE) for base in bases if is_in_image]


def _in_collections(role: str, bases: Sequence[Path]) -> Iterator[Path]:
    if role.count(".") != 2 or "/" in role:
        return
    collection, _, name = role.rpartition(".")
    yield from (folder / "roles" / name for folder in collection_candidates(collection, bases))


def collection_candidates(collection: str, bases: Sequence[Path]) -> Iterator[Path]:
    installed_by_pip = [folder for folder in sys.path if Path(folder, "ansible_collections").is_dir()]
    inside = Path("ansible_collections", *collection.split("."))
    for folder in ansible_config.collections_path(bases[0]):
        yield Path(folder.removesuffix("/ansible_collections")).expanduser() / inside
    if collection == "rolecall.ops":
        yield bundle.ROOT
    yield from (folder / inside for folder in installed_by_pip)


def _from_environment(name: str) -> list[str]:
    return [folder for folder in os.environ.get(name, "").split(":") if folder]
