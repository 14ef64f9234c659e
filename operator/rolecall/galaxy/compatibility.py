"""Finds collections that a watch would load and that do not work correctly on its version of ansible-core."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from packaging.version import Version

from rolecall.config import ansible_core
from rolecall.config.watch import Watch
from rolecall.galaxy import core_files, image, installed, plugins, versions
from rolecall.galaxy.content import ContentScanner
from rolecall.galaxy.requirements import Requirements

_KUBERNETES = "kubernetes.core"
# From 2.19 on, only text that is marked as trusted is rendered. These are the first versions that mark a template
# file, or that leave it to kubernetes.core, as community.okd does.
_FIRST_TO_RENDER = {_KUBERNETES: Version("5.3.0"), "community.kubernetes": Version("2.0.0")}
_FIRST_CORE_WITH_TRUST = (2, 19)


def replacement(project: Path, watches: Collection[Watch], core: ansible_core.Core) -> installed.Collection | None:
    """rolecall's own kubernetes.core, if runs on this core should use it instead of the installed one.

    That is so when the installed one is too old for this core, but another watch runs on an older core and may need it.
    """
    local, bundled = image.on_this_machine(project).get(_KUBERNETES), installed.from_ansible_package().get(_KUBERNETES)
    is_wanted = local and _has_watch_on_old_core(watches) and _leaves_unrendered(local, core)
    return bundled if is_wanted and bundled and not _leaves_unrendered(bundled, core) else None


def problems(project: Path, watches: Collection[Watch]) -> list[str]:
    """One message for each installed collection that is incompatible with a watch that uses it."""
    kinds: dict[str, list[str]] = {}
    visible = image.visible(project)
    replacements = {core: replacement(project, watches, core) for core in {watch.core for watch in watches}}
    for watch in watches:
        bundled = replacements[watch.core]
        for playbook in [each.playbook for each in (watch, watch.finalizer) if each and (each.playbook or each.role)]:
            beside_playbook = installed.under([image.beside_playbook(playbook)] if playbook else [])
            copies = visible | ({bundled.name: bundled} if bundled else {}) | beside_playbook
            incompatible = {
                name: problem for name, copy in copies.items() if (problem := _incompatibility(copy, watch))
            }
            for name in _loaded(incompatible, project, watch, copies):
                kinds.setdefault(incompatible[name], []).append(watch.kind)
    return [f"{', '.join(dict.fromkeys(names))}: {problem}" for problem, names in kinds.items()]


def pin_problems(project: Path, watches: Collection[Watch], wanted: Requirements) -> Iterator[str]:
    """Like `problems`, but for the versions pinned in requirements.yml, which need not be installed here."""
    for pin in wanted.collections:
        allowed, first = versions.allowed(pin.version), _FIRST_TO_RENDER.get(pin.name)
        if not (allowed and first and versions.all_below(allowed, first)):
            continue
        copies = image.on_this_machine(project)
        for watch in () if pin.name == _KUBERNETES and _has_watch_on_old_core(watches) else watches:
            if watch.core.series >= _FIRST_CORE_WITH_TRUST and _loaded([pin.name], project, watch, copies):
                problem = _unrendered_message(f"{pin.name} {pin.version}", pin.name, watch)
                yield f"{pin.place}: {watch.kind}: {problem}"
                break


def _loaded(
    names: Collection[str], project: Path, watch: Watch, copies: Mapping[str, installed.Collection]
) -> list[str]:
    """Which of these collections the watch uses. kubernetes.core is assumed; others need a slow scan of its roles."""
    used = {_KUBERNETES}
    if {*names} - used:
        content = ContentScanner(project, copies).add_watch(watch)
        finder = plugins.Finder(image.Image(copies), core_files.folder(watch.core), content.plugin_roots)
        for answer in map(finder.find, content.uses):
            used.update(answer.loads if isinstance(answer, plugins.Found) else answer.collections)
        used.update(content.collections)
    return [name for name in names if name in used]


def _incompatibility(copy: installed.Collection, watch: Watch) -> str:
    core, what = watch.core, f"{copy}, in {copy.folder},"
    if _leaves_unrendered(copy, core):
        return _unrendered_message(what, copy.name, watch)
    needed = versions.allowed(copy.requires_ansible)
    if not (needed and versions.all_above(needed, Version(Version(core.version).base_version))):
        return ""
    can_move = core != ansible_core.current() and ansible_core.current().version in needed
    return (
        f"{what} needs ansible-core {needed}, and this watch runs on {core.version}. "
        "Pin an older version of it in requirements.yml, and install that"
        f"{'; or give the watch `ansibleCore: current`' if can_move else ''}."
    )


def _unrendered_message(what: str, name: str, watch: Watch) -> str:
    fix = f"Use version {_FIRST_TO_RENDER[name]} or newer"
    fix += ", or remove it and get rolecall's own" if name == _KUBERNETES else ""
    fix += "" if watch.is_bundled else f'; or give the watch `ansibleCore: "{ansible_core.SDK}"`'
    return f"{what} leaves `template:` unrendered on ansible-core {watch.core.name}, and reports success. {fix}."


def _leaves_unrendered(copy: installed.Collection, core: ansible_core.Core) -> bool:
    first = _FIRST_TO_RENDER.get(copy.name)
    return bool(first and core.series >= _FIRST_CORE_WITH_TRUST and copy.version and copy.version < first)


def _has_watch_on_old_core(watches: Collection[Watch]) -> bool:
    return any(watch.core.series < _FIRST_CORE_WITH_TRUST for watch in watches)
