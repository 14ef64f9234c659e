"""Predicts which collections a project's container image will contain."""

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

ALWAYS = ("community.mysql", "kubernetes.core", "operator_sdk.util", "rolecall.ops")  # what deploy/Dockerfile keeps


@dataclass(frozen=True)
class Image:
    copies: Mapping[str, Collection | None]  # every collection in it, with the local copy if there is one
    unverified: frozenset[str] = frozenset()  # those that are missing locally, or have another version

    @property
    def available(self) -> dict[str, Collection]:
        return {name: copy for name, copy in self.copies.items() if copy}


def is_inside_image(project: Path) -> bool:
    """Whether we run inside the image or its build, where the installed collections are the real ones."""
    return project.resolve() == projects.IN_THE_IMAGE


def configured(project: Path) -> list[Path]:
    return [project / Path(folder).expanduser() for folder in ansible_config.collections_path(project)]


def on_python_path() -> dict[str, Collection]:
    """The collections that a run finds on Python's path, including ours. A run's path omits the script's folder."""
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    found = installed.under([*given, bundle.SDK_CONTENT, *sys.path[0 if sys.flags.safe_path else 1 :]])
    return found | {"rolecall.ops": Collection("rolecall.ops", bundle.ROOT)}


def on_this_machine(project: Path, playbooks: Iterable[str] = ()) -> dict[str, Collection]:
    """The copy of each collection that Ansible would load if none were hidden."""
    return on_python_path() | installed.under([*map(beside_playbook, playbooks), *configured(project)])


def playbooks_of(watch: Watch) -> list[str]:
    return [each.playbook for each in (watch, watch.finalizer) if each and each.playbook]


def beside_playbook(playbook: str) -> Path:
    return Path(playbook).parent / "collections"


def of(project: Path, wanted: Requirements, playbooks: Iterable[str] = ()) -> Image:
    playbooks = list(playbooks)
    local = on_this_machine(project, playbooks)
    if is_inside_image(project):
        return Image(local)
    listed = _installed_by_build(wanted, local)
    unverified = {
        name for name, ranges in listed.items() if not all(_satisfies(local.get(name), each) for each in ranges)
    }
    # A dot folder is where ansible-galaxy installs collections locally. It is not copied into the image.
    roots = [root for root in configured(project) if _is_part_of(project.resolve(), root.resolve())]
    roots += [project / "collections"] if requirements.dockerfile_mentions(project, "collections") else []
    own = installed.under([*map(beside_playbook, playbooks), *roots])
    from_pip = on_python_path()
    copies = {name: from_pip.get(name) for name in ALWAYS} | {name: local.get(name) for name in listed} | own
    return Image(copies, frozenset(unverified - own.keys()))


def hidden(project: Path) -> dict[str, Collection]:
    """The collections from the `ansible` pip package that the image will lack.

    Runs do not see them, so a role that needs one fails locally just as it would in the image.
    """
    if is_inside_image(project) or not requirements.builds_an_image(project):
        return {}
    kept = {*ALWAYS, *_installed_by_build(requirements.of(project), on_this_machine(project))}
    from_pip = on_python_path()
    return {
        name: copy
        for name, copy in installed.from_ansible_package().items()
        if name not in kept and from_pip.get(name) == copy
    }


def visible(project: Path, playbooks: Iterable[str] = ()) -> dict[str, Collection]:
    """The copy of each collection that a run finds."""
    unverified = hidden(project)
    return {name: copy for name, copy in on_this_machine(project, playbooks).items() if copy != unverified.get(name)}


def _installed_by_build(wanted: Requirements, local: Mapping[str, Collection]) -> dict[str, list[str]]:
    """The required collections and their dependencies, each with the version ranges that are asked for."""
    pending: list[tuple[str, str]] = []
    for each in wanted.collections:
        names = [each.name] if each.name else _from_source(each, local)
        pending += [*((name, each.version) for name in names), *each.dependencies.items()]
    found: dict[str, list[str]] = {}
    for name, version in pending:  # the loop appends dependencies
        if name in local and name not in found:
            pending += local[name].dependencies.items()
        found.setdefault(name, []).append(str(version))
    return found


def _satisfies(copy: Collection | None, wanted: str) -> bool:
    allowed = versions.allowed(wanted)
    return bool(copy and allowed is not None and (copy.version in allowed if copy.version else not allowed))


def _from_source(requirement: requirements.Requirement, local: Mapping[str, Collection]) -> list[str]:
    """The local collections that this git or URL requirement may provide.

    Those are the ones that name it as their repository. If there are none, it could be any that ansible-galaxy
    installed.
    """
    same = [
        name for name, copy in local.items() if _normalize_url(copy.repository) == _normalize_url(requirement.source)
    ]
    from_pip = on_python_path()
    return same or [name for name, copy in local.items() if copy != from_pip.get(name)]


def _normalize_url(repository: str) -> str:
    return re.sub(r"^(git\+)?(\w+://)?(\w+@)?|(\.git)?/?(#.*)?$", "", repository).replace(":", "/").lower()


def _is_part_of(project: Path, folder: Path) -> bool:
    return folder.is_relative_to(project) and not any(part[0] == "." for part in folder.relative_to(project).parts)
