"""Which collections a project's image will hold."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle
from rolecall.config import ansible_config
from rolecall.config import project as projects
from rolecall.config.watch import Watch
from rolecall.galaxy import installed, requirements, versions
from rolecall.galaxy.installed import Collection
from rolecall.galaxy.requirements import Requirements

ALWAYS = ("kubernetes.core", "operator_sdk.util", "rolecall.ops")  # what deploy/Dockerfile keeps


@dataclass(frozen=True)
class Image:
    copies: Mapping[str, Collection | None]  # all that it holds, each with its copy on this machine
    unseen: frozenset[str] = frozenset()  # those of which this machine has no copy, or another version

    @property
    def at_hand(self) -> dict[str, Collection]:
        return {name: copy for name, copy in self.copies.items() if copy}


def is_here(project: Path) -> bool:
    """In the image, and in its build, there is nothing to foresee."""
    return project.resolve() == projects.IN_THE_IMAGE


def configured(project: Path) -> list[Path]:
    return [project / Path(folder).expanduser() for folder in ansible_config.collections_path(project)]


def on_pythons_path() -> dict[str, Collection]:
    """As a run has it: without the folder of the program, and with our own."""
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    found = installed.under([*given, bundle.SDK_CONTENT, *sys.path[0 if sys.flags.safe_path else 1 :]])
    return found | {"rolecall.ops": Collection("rolecall.ops", bundle.ROOT)}


def on_this_machine(project: Path, playbooks: Iterable[str] = ()) -> dict[str, Collection]:
    """The copy of each collection that Ansible would load, if nothing were hidden from it."""
    return on_pythons_path() | installed.under([*map(beside, playbooks), *configured(project)])


def playbooks_of(watch: Watch) -> list[str]:
    return [each.playbook for each in (watch, watch.finalizer) if each and each.playbook]


def beside(playbook: str) -> Path:
    return Path(playbook).parent / "collections"


def of(project: Path, wanted: Requirements, playbooks: Iterable[str] = ()) -> Image:
    playbooks = list(playbooks)
    here = on_this_machine(project, playbooks)
    if is_here(project):
        return Image(here)
    listed = _installed_by_build(wanted, here)
    unseen = {name for name, ranges in listed.items() if not all(_fits(here.get(name), each) for each in ranges)}
    # A folder whose name starts with a dot is where ansible-galaxy has put things, and is not copied.
    roots = [root for root in configured(project) if _is_part_of(project.resolve(), root.resolve())]
    roots += [project / "collections"] if requirements.dockerfile_mentions(project, "collections") else []
    own = installed.under([*map(beside, playbooks), *roots])
    from_pip = on_pythons_path()
    copies = {name: from_pip.get(name) for name in ALWAYS} | {name: here.get(name) for name in listed} | own
    return Image(copies, frozenset(unseen - own.keys()))


def hidden(project: Path) -> dict[str, Collection]:
    """Those that have come with Ansible and that the image will lack, so that a role fails here as it would there."""
    if is_here(project) or not requirements.builds_an_image(project):
        return {}
    kept = {*ALWAYS, *_installed_by_build(requirements.of(project), on_this_machine(project))}
    from_pip = on_pythons_path()
    return {
        name: copy for name, copy in installed.with_ansible().items() if name not in kept and from_pip.get(name) == copy
    }


def shown(project: Path, playbooks: Iterable[str] = ()) -> dict[str, Collection]:
    """The copy of each collection that a run finds."""
    unseen = hidden(project)
    return {name: copy for name, copy in on_this_machine(project, playbooks).items() if copy != unseen.get(name)}


def _installed_by_build(wanted: Requirements, here: Mapping[str, Collection]) -> dict[str, list[str]]:
    """Those that are listed, and what their copies `here` depend on, each with the versions that are asked for."""
    pending: list[tuple[str, str]] = []
    for each in wanted.collections:
        names = [each.name] if each.name else _from_source(each, here)
        pending += [*((name, each.version) for name in names), *each.dependencies.items()]
    found: dict[str, list[str]] = {}
    for name, version in pending:  # which grows
        if name in here and name not in found:
            pending += here[name].dependencies.items()
        found.setdefault(name, []).append(str(version))
    return found


def _fits(copy: Collection | None, wanted: str) -> bool:
    allowed = versions.allowed(wanted)
    return bool(copy and allowed is not None and (copy.version in allowed if copy.version else not allowed))


def _from_source(requirement: requirements.Requirement, here: Mapping[str, Collection]) -> list[str]:
    """Those that name it as their repository. Failing that, it may be any that ansible-galaxy has installed."""
    same = [name for name, copy in here.items() if _address(copy.repository) == _address(requirement.source)]
    from_pip = on_pythons_path()
    return same or [name for name, copy in here.items() if copy != from_pip.get(name)]


def _address(repository: str) -> str:
    return re.sub(r"^(git\+)?(\w+://)?(\w+@)?|(\.git)?/?(#.*)?$", "", repository).replace(":", "/").lower()


def _is_part_of(project: Path, folder: Path) -> bool:
    return folder.is_relative_to(project) and not any(part[0] == "." for part in folder.relative_to(project).parts)
