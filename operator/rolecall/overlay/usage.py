"""Finds the roles that watches can reach, directly, as a dependency or by an include."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle
from rolecall.config.watch import Watch
from rolecall.galaxy.content import ContentScanner

_OURS = "rolecall.ops"


@dataclass(frozen=True)
class RolesInUse:
    """Each role is named by its folder, as in roles/app."""

    own: frozenset[str] = frozenset()  # the project's
    direct: frozenset[str] = frozenset()  # the bundled roles that a watch, a playbook or a project's role names
    bundled: frozenset[str] = frozenset()  # those, and the bundled roles that they reach


def of(project: Path, watches: Collection[Watch]) -> RolesInUse:
    scanner = ContentScanner(project, {}, jinja_in=())
    for watch in watches:
        scanner.add_watch(watch)
    uses = [use for use in scanner.uses if use.kind == "role"]
    names = {use.name.rpartition(".")[2] for use in uses if use.name.startswith(f"{_OURS}.") or _OURS in use.search}
    roles = [folder for folder in scanner.plugin_roots if folder.parent.name == "roles"]
    ours = [role for role in roles if role.parents[1] == bundle.ROOT or role.parts[-4:-2] == ("rolecall", "ops")]
    names |= {role.name for role in roles if role in ours or (role / bundle.COPY_RECORD).exists()}
    own = {role.name for role in roles if role.parents[1].resolve() == project.resolve()}
    return RolesInUse(_units(own), _units(names), _units(_reached_from(names)))


def namesakes(project: Path) -> list[str]:
    """The project's own roles that have the name of a bundled role, but are not a copy of it."""
    if project.resolve() == bundle.ROOT:
        return []
    roles = (project / "roles" / role.name for role in sorted(bundle.ROOT.glob("roles/*/")))
    return [f"roles/{role.name}" for role in roles if role.is_dir() and not (role / bundle.COPY_RECORD).exists()]


def is_named_in(files: Mapping[str, bytes], unit: str) -> bool:
    """Whether a file outside this bundled role has its full name."""
    name = f"{_OURS}.{Path(unit).name}".encode()
    return any(name in content for file, content in files.items() if not file.startswith(f"{unit}/"))


def _reached_from(names: Iterable[str]) -> list[str]:
    found = list(names)
    for name in found:  # the loop appends to this list
        text = "\n".join(file.read_text() for file in (bundle.ROOT / "roles" / name).rglob("*.yml"))
        named = set(re.findall(r"(?:name:|-) rolecall\.ops\.(\w+)\b(?!:)", text))
        found += [each for each in named if each not in found and (bundle.ROOT / "roles" / each).is_dir()]
    return found


def _units(names: Iterable[str]) -> frozenset[str]:
    return frozenset(f"roles/{name}" for name in names)
