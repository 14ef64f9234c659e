"""Validates an overlay before it takes effect: first the text of each changed file, then that Ansible can load it."""

import asyncio
import contextlib
import difflib
import json
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from rolecall import bundle
from rolecall.config import ansible_core
from rolecall.config.watch import Watch
from rolecall.engine.job import Job
from rolecall.engine.runner import Engine
from rolecall.galaxy import checking, image, installed
from rolecall.kube.objects import Object
from rolecall.overlay import origin, syntax_check, trees, unused, usage
from rolecall.overlay.layout import Layout
from rolecall.overlay.syntax_check import InvalidOverlay
from rolecall.run import events, hooks, outcome

Environments = Mapping[ansible_core.Core, Mapping[str, str]]

_DEADLINE = 120.0
_CRASH_FIX = "Look for a file that imports itself, and check the operator's memory limit"
_IMPORT_SCRIPT = """import importlib, sys
for name in sys.argv[1:]:
    try:
        importlib.import_module("ansible_collections.rolecall.ops." + name[:-3].replace("/", "."))
    except Exception as error:
        sys.exit(f"{name}: {error!r}")
"""


async def check(
    engine: Engine,
    environments: Environments,
    layout: Layout,
    changed: Mapping[str, Path],
    watches: Collection[Watch],
) -> None:
    """Raises InvalidOverlay if the overlay is invalid. None of the overlay's tasks is run."""
    references = await asyncio.to_thread(_check_files, layout, changed, watches)
    await asyncio.to_thread(_check_use, layout, changed, watches)
    await asyncio.to_thread(_check_collections, layout, changed, watches)
    import_plays = [
        {"hosts": "!all", "gather_facts": False, "tasks": [task]}
        for task in _imports(layout, changed, watches, references)
    ]
    assertion_play = {
        "hosts": "localhost",
        "gather_facts": False,
        "tasks": [*_plugin_imports(changed), *_assertions(references)],
    }
    playbook = layout.project / ".check.yml"
    playbook.write_text(json.dumps([*import_plays, assertion_play]))
    jobs = [
        Job(playbook=str(playbook), core=core, environment=environment, deadline=_DEADLINE)
        for core, environment in environments.items()
    ]
    await _run_on_any_core(engine, layout, jobs)
    if any(name.startswith("playbooks/") for name in changed):
        relocated = map(layout.relocated, watches)
        played = [(each.playbook, watch.core) for watch in relocated for each in (watch, watch.finalizer) if each]
        for file, core in dict.fromkeys(pair for pair in played if pair[0]):
            job = Job(file, core=core, environment=environments[core], deadline=_DEADLINE, arguments=["--syntax-check"])
            await _run(engine, layout, job)


def _check_files(layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch]) -> syntax_check.References:
    references = syntax_check.References()
    for name, file in changed.items():
        if name.partition("/")[0] not in trees.PARTS or "/" not in name:
            raise InvalidOverlay(f"{name}: an overlay has only the folders {', '.join(trees.PARTS)}.")
        if name.startswith("hooks/") and (problem := hooks.problem(name, watches)):
            raise InvalidOverlay(problem)
        syntax_check.read(name, file.read_bytes(), references)
    roles = [role for root in (layout.project, layout.collection) for role in root.glob("roles/*/")]
    complete_roles = {role.name for role in roles if any(role.glob("tasks/main.y*ml")) or (role / "meta").is_dir()}
    shared = {
        watch.collection for watch in watches if watch.collection and watch.collection.parts[-2:] != ("rolecall", "ops")
    }
    collection_roles = {role.name for folder in shared - {bundle.ROOT} for role in folder.glob("roles/*/")}
    for name, role in _in_roles(changed):
        if role.name in collection_roles and not (layout.original / "roles" / role.name).exists():
            raise InvalidOverlay(
                f"{name}: {role.name} is the role of a collection, which an overlay cannot change. Use a hook."
            )
        if role.name not in complete_roles:
            close = "".join(
                f" Did you mean {each}?" for each in difflib.get_close_matches(role.name, complete_roles, n=1)
            )
            raise InvalidOverlay(f"{name}: there is no role {role.name}, and a new one needs tasks/main.yml.{close}")
    role_of = dict(_in_roles(changed))
    for name, included, line in references.includes:
        folders = [changed[name].parent, *([role_of[name] / "tasks", role_of[name]] if name in role_of else [])]
        if not any((folder / included).exists() for folder in folders):
            raise InvalidOverlay(f"{name}:{line}: there is no file {included}.")
    return references


def _check_use(layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch]) -> None:
    """Refuses files that no run would use, or that some runs would use and others not."""
    files = {name: file.read_bytes() for name, file in changed.items()}
    roles = [unit for unit in origin.units(files) if unit != origin.PLUGINS] if layout.original != bundle.ROOT else []
    in_use = usage.of(layout.original, watches).bundled if roles else frozenset()
    for unit in roles:
        if unit in usage.namesakes(layout.original):
            if unit in in_use:
                raise InvalidOverlay(
                    f"{unit} is both a role of the operator's project and a bundled role that its watches use. The "
                    "overlay would change only the project's. Rename the project's role, and build a new image."
                )
        elif unit not in in_use and not usage.is_named_in(files, unit):
            raise InvalidOverlay(
                f"{unit} would never be used, because no kind of this operator runs that bundled role. Publish it to "
                "the operator that does, with --to NAMESPACE/NAME."
            )
    unused.check([name for name in changed if layout.is_new(name)], files, layout.original)


def _check_collections(layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch]) -> None:
    """Looks for missing collections. Ansible resolves a lookup, or a filter given to `map`, only at run time."""
    names = {file: name for name, file in changed.items()}
    ours = {"rolecall.ops": installed.Collection("rolecall.ops", layout.collection)}
    for watch in map(layout.relocated, watches):
        contents = image.Image(image.visible(layout.original, image.playbooks_of(watch)) | ours)
        if found := checking.first_missing(layout.project, watch, contents, names):
            use, fix = found
            raise InvalidOverlay(f"{names[use.file]}:{use.line}: {fix}")


def _in_roles(changed: Mapping[str, Path]) -> Iterator[tuple[str, Path]]:
    for name, file in changed.items():
        if name.startswith("roles/") and name.count("/") > 1:
            yield name, file.parents[name.count("/") - 2]


def _imports(
    layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch], references: syntax_check.References
) -> Iterator[Object]:
    """A static import of each changed file, because Ansible reads an included file only when a run reaches it."""
    wanted = dict.fromkeys(references.roles)
    for name, role in _in_roles(changed):
        full_name = f"rolecall.ops.{role.name}" if role.is_relative_to(layout.collection) else str(role)
        inner = name.split("/", 2)[2]
        has_tasks = inner.startswith("tasks/") and syntax_check.is_yaml(inner)
        wanted[full_name, inner.removeprefix("tasks/") if has_tasks else "main"] = None
    for role_name, tasks in wanted:
        yield {"ansible.builtin.import_role": {"name": role_name} | ({"tasks_from": tasks} if tasks != "main" else {})}
    for name, included, _ in references.includes:
        if name.startswith("hooks/"):
            yield {"ansible.builtin.import_tasks": str(changed[name].parent / included)}
    for watch in watches:
        yield from ({"ansible.builtin.import_tasks": file} for file in hooks.of(watch, layout.project).values())


def _assertions(references: syntax_check.References) -> Iterator[Object]:
    for word, named in (("filter", references.filters), ("test", references.tests)):
        for name, place in named.items():
            condition = {
                "that": f"'{name}' is {word}",
                "fail_msg": f"{place}: there is no {word} {name}.",
                "quiet": True,
            }
            yield {"ansible.builtin.assert": condition}


def _plugin_imports(changed: Mapping[str, Path]) -> Iterator[Object]:
    """A task that imports each changed plugin. Ansible loads plugins lazily, and only warns about a broken filter."""
    names = [name for name in changed if name.startswith("plugins/") and name.endswith(".py")]
    if names:
        yield {"ansible.builtin.command": {"argv": [sys.executable, "-P", "-c", _IMPORT_SCRIPT, *names]}}


async def _run_on_any_core(engine: Engine, layout: Layout, jobs: Sequence[Job]) -> None:
    """Passes if any ansible-core accepts the overlay, since we cannot know which watches will include a file."""
    for job in jobs[:-1]:
        with contextlib.suppress(InvalidOverlay):
            return await _run(engine, layout, job)
    await _run(engine, layout, jobs[-1])


async def _run(engine: Engine, layout: Layout, job: Job) -> None:
    """Raises InvalidOverlay if the job fails. A crash is retried once, because the overlay may not be its cause."""
    for _ in range(2):
        reader = events.EventReader([layout.project, layout.collection])
        exit_status = await engine.run(job, reader.read)
        failure = reader.outcome(exit_status, job.deadline).failure if exit_status.exit_code else None
        if not failure:
            return
        if failure.fault is not outcome.Fault.CRASH:
            break
    assert failure
    if failure.fault is outcome.Fault.CRASH:
        crash = f"Ansible crashed twice while loading the overlay, with exit code {exit_status.exit_code}. {_CRASH_FIX}"
        raise InvalidOverlay("\n".join([crash, *failure.message.splitlines()[1:]])[:1000])
    message = failure.message.partition(" failed: ")[2] if failure.fault is outcome.Fault.TASK else failure.message
    raise InvalidOverlay(message.rpartition("non-zero return code: ")[2][:1000])
