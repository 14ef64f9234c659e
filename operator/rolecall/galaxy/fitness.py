"""Finds the collections that a watch would load, and that cannot be trusted on its ansible-core."""

from collections.abc import Collection as Several
from collections.abc import Iterator, Mapping
from pathlib import Path

from packaging.version import Version

from rolecall.config import ansible_core
from rolecall.config.watch import Watch
from rolecall.galaxy import core_files, image, installed, plugins, versions
from rolecall.galaxy.content import Content
from rolecall.galaxy.installed import Collection
from rolecall.galaxy.requirements import Requirements

_KUBERNETES = "kubernetes.core"
# From 2.19 on, only text that is marked as trusted is rendered. These are the first versions that mark a template
# file, or that leave it to kubernetes.core, as community.okd does.
_FIRST_TO_RENDER = {_KUBERNETES: Version("5.3.0"), "community.kubernetes": Version("2.0.0")}
_NEEDS_TRUST = (2, 19)


def replacement(project: Path, watches: Several[Watch], core: ansible_core.Core) -> Collection | None:
    """Our own kubernetes.core, if the installed one is wrong for this core and is there for a watch on another."""
    theirs, ours = image.on_this_machine(project).get(_KUBERNETES), installed.with_ansible().get(_KUBERNETES)
    is_wanted = theirs and _has_older(watches) and _leaves_unrendered(theirs, core)
    return ours if is_wanted and ours and not _leaves_unrendered(ours, core) else None


def problems(project: Path, watches: Several[Watch]) -> list[str]:
    kinds: dict[str, list[str]] = {}
    shown = image.shown(project)
    replacements = {core: replacement(project, watches, core) for core in {watch.core for watch in watches}}
    for watch in watches:
        ours = replacements[watch.core]
        for playbook in [each.playbook for each in (watch, watch.finalizer) if each and (each.playbook or each.role)]:
            beside = installed.under([image.beside(playbook)] if playbook else [])
            copies = shown | ({ours.name: ours} if ours else {}) | beside
            unfit = {name: said for name, copy in copies.items() if (said := _unfit(copy, watch))}
            for name in _loaded(unfit, project, watch, copies):
                kinds.setdefault(unfit[name], []).append(watch.kind)
    return [f"{', '.join(dict.fromkeys(names))}: {said}" for said, names in kinds.items()]


def pin_problems(project: Path, watches: Several[Watch], wanted: Requirements) -> Iterator[str]:
    """The same for the versions that the image will get, which this machine need not have."""
    for pin in wanted.collections:
        allowed, first = versions.allowed(pin.version), _FIRST_TO_RENDER.get(pin.name)
        if not (allowed and first and versions.all_below(allowed, first)):
            continue
        copies = image.on_this_machine(project)
        for watch in () if pin.name == _KUBERNETES and _has_older(watches) else watches:
            if watch.core.series >= _NEEDS_TRUST and _loaded([pin.name], project, watch, copies):
                yield f"{pin.place}: {watch.kind}: {_unrendered(f'{pin.name} {pin.version}', pin.name, watch)}"
                break


def _loaded(names: Several[str], project: Path, watch: Watch, copies: Mapping[str, Collection]) -> list[str]:
    """Every watch is taken to use kubernetes.core. For any other, its roles are read, which takes a moment."""
    used = {_KUBERNETES}
    if {*names} - used:
        content = Content(project, copies).add_watch(watch)
        finder = plugins.Finder(image.Image(copies), core_files.folder(watch.core), content.homes)
        for answer in map(finder.find, content.uses):
            used.update(answer.loads if isinstance(answer, plugins.Found) else answer.collections)
        used.update(content.collections)
    return [name for name in names if name in used]


def _unfit(copy: Collection, watch: Watch) -> str:
    core, what = watch.core, f"{copy}, in {copy.folder},"
    if _leaves_unrendered(copy, core):
        return _unrendered(what, copy.name, watch)
    needed = versions.allowed(copy.requires_ansible)
    if not (needed and versions.all_above(needed, Version(Version(core.version).base_version))):
        return ""
    can_move = core != ansible_core.current() and ansible_core.current().version in needed
    return (
        f"{what} needs ansible-core {needed}, and this watch runs on {core.version}. "
        "Pin an older version of it in requirements.yml, and install that"
        f"{'; or give the watch `ansibleCore: current`' if can_move else ''}."
    )


def _unrendered(what: str, name: str, watch: Watch) -> str:
    fix = f"Use version {_FIRST_TO_RENDER[name]} or newer"
    fix += ", or remove it and get rolecall's own" if name == _KUBERNETES else ""
    fix += "" if watch.is_bundled else f'; or give the watch `ansibleCore: "{ansible_core.SDK}"`'
    return f"{what} leaves `template:` unrendered on ansible-core {watch.core.name}, and reports success. {fix}."


def _leaves_unrendered(copy: Collection, core: ansible_core.Core) -> bool:
    first = _FIRST_TO_RENDER.get(copy.name)
    return bool(first and core.series >= _NEEDS_TRUST and copy.version and copy.version < first)


def _has_older(watches: Several[Watch]) -> bool:
    return any(watch.core.series < _NEEDS_TRUST for watch in watches)
