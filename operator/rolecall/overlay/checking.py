"""Checks an overlay before it takes effect: the text of each changed file, and then that Ansible loads it."""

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
from rolecall.overlay import syntax_check, trees
from rolecall.overlay.layout import Layout
from rolecall.overlay.syntax_check import Mistake
from rolecall.run import events, hooks, outcome

Environments = Mapping[ansible_core.Core, Mapping[str, str]]

_DEADLINE = 120.0
_IMPORTER = """import importlib, sys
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
    """Raises Mistake. None of the overlay's tasks runs."""
    needs = await asyncio.to_thread(_proofread, layout, changed, watches)
    await asyncio.to_thread(_check_collections, layout, changed, watches)
    loaded = [
        {"hosts": "!all", "gather_facts": False, "tasks": [task]} for task in _imports(layout, changed, watches, needs)
    ]
    asked = {"hosts": "localhost", "gather_facts": False, "tasks": [*_plugin_imports(changed), *_assertions(needs)]}
    playbook = layout.project / ".check.yml"
    playbook.write_text(json.dumps([*loaded, asked]))
    jobs = [
        Job(playbook=str(playbook), core=core, environment=environment, deadline=_DEADLINE)
        for core, environment in environments.items()
    ]
    await _run_on_any(engine, layout, jobs)
    if any(name.startswith("playbooks/") for name in changed):
        moved = map(layout.moved, watches)
        played = [(each.playbook, watch.core) for watch in moved for each in (watch, watch.finalizer) if each]
        for file, core in dict.fromkeys(pair for pair in played if pair[0]):
            job = Job(file, core=core, environment=environments[core], deadline=_DEADLINE, arguments=["--syntax-check"])
            await _run(engine, layout, job)


def _proofread(layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch]) -> syntax_check.Needs:
    needs = syntax_check.Needs()
    for name, file in changed.items():
        if name.partition("/")[0] not in trees.PARTS or "/" not in name:
            raise Mistake(f"{name}: an overlay has only the folders {', '.join(trees.PARTS)}.")
        if name.startswith("hooks/") and (problem := hooks.problem(name, watches)):
            raise Mistake(problem)
        syntax_check.read(name, file.read_bytes(), needs)
    roles = [role for root in (layout.project, layout.collection) for role in root.glob("roles/*/")]
    whole = {role.name for role in roles if any(role.glob("tasks/main.y*ml")) or (role / "meta").is_dir()}
    shared = {
        watch.collection for watch in watches if watch.collection and watch.collection.parts[-2:] != ("rolecall", "ops")
    }
    theirs = {role.name for folder in shared - {bundle.ROOT} for role in folder.glob("roles/*/")}
    for name, role in _in_roles(changed):
        if role.name in theirs and not (layout.original / "roles" / role.name).exists():
            raise Mistake(
                f"{name}: {role.name} is the role of a collection, which an overlay cannot change. Use a hook."
            )
        if role.name not in whole:
            close = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(role.name, whole, n=1))
            raise Mistake(f"{name}: there is no role {role.name}, and a new one needs tasks/main.yml.{close}")
    role_of = dict(_in_roles(changed))
    for name, included, line in needs.includes:
        folders = [changed[name].parent, *([role_of[name] / "tasks", role_of[name]] if name in role_of else [])]
        if not any((folder / included).exists() for folder in folders):
            raise Mistake(f"{name}:{line}: there is no file {included}.")
    return needs


def _check_collections(layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch]) -> None:
    """Ansible looks for a lookup, or for a filter that `map` is given, only when a run comes to it."""
    names = {file: name for name, file in changed.items()}
    ours = {"rolecall.ops": installed.Collection("rolecall.ops", layout.collection)}
    for watch in map(layout.moved, watches):
        held = image.Image(image.shown(layout.original, image.playbooks_of(watch)) | ours)
        if found := checking.first_lacking(layout.project, watch, held, names):
            use, fix = found
            raise Mistake(f"{names[use.file]}:{use.line}: {fix}")


def _in_roles(changed: Mapping[str, Path]) -> Iterator[tuple[str, Path]]:
    for name, file in changed.items():
        if name.startswith("roles/") and name.count("/") > 1:
            yield name, file.parents[name.count("/") - 2]


def _imports(
    layout: Layout, changed: Mapping[str, Path], watches: Collection[Watch], needs: syntax_check.Needs
) -> Iterator[Object]:
    """One for each file, since Ansible reads a file that is included only when a run comes to it."""
    wanted = dict.fromkeys(needs.roles)
    for name, role in _in_roles(changed):
        full_name = f"rolecall.ops.{role.name}" if role.is_relative_to(layout.collection) else str(role)
        inner = name.split("/", 2)[2]
        has_tasks = inner.startswith("tasks/") and syntax_check.is_yaml(inner)
        wanted[full_name, inner.removeprefix("tasks/") if has_tasks else "main"] = None
    for role_name, tasks in wanted:
        yield {"ansible.builtin.import_role": {"name": role_name} | ({"tasks_from": tasks} if tasks != "main" else {})}
    for name, included, _ in needs.includes:
        if name.startswith("hooks/"):
            yield {"ansible.builtin.import_tasks": str(changed[name].parent / included)}
    for watch in watches:
        yield from ({"ansible.builtin.import_tasks": file} for file in hooks.of(watch, layout.project).values())


def _assertions(needs: syntax_check.Needs) -> Iterator[Object]:
    for word, named in (("filter", needs.filters), ("test", needs.tests)):
        for name, place in named.items():
            condition = {
                "that": f"'{name}' is {word}",
                "fail_msg": f"{place}: there is no {word} {name}.",
                "quiet": True,
            }
            yield {"ansible.builtin.assert": condition}


def _plugin_imports(changed: Mapping[str, Path]) -> Iterator[Object]:
    """Ansible loads a plugin when it is first used, and only warns of a filter that it cannot load."""
    names = [name for name in changed if name.startswith("plugins/") and name.endswith(".py")]
    if names:
        yield {"ansible.builtin.command": {"argv": [sys.executable, "-P", "-c", _IMPORTER, *names]}}


async def _run_on_any(engine: Engine, layout: Layout, jobs: Sequence[Job]) -> None:
    """One core has to accept it. Which watches will include a file is not known before they run."""
    for job in jobs[:-1]:
        with contextlib.suppress(Mistake):
            return await _run(engine, layout, job)
    await _run(engine, layout, jobs[-1])


async def _run(engine: Engine, layout: Layout, job: Job) -> None:
    """A crash may be the machine's fault, so that alone gets a second try."""
    for _ in range(2):
        reader = events.EventReader([layout.project, layout.collection])
        exit_status = await engine.run(job, reader.read)
        failure = reader.outcome(exit_status, job.deadline).failure if exit_status.exit_code else None
        if not failure:
            return
        if failure.fault is not outcome.Fault.CRASH:
            break
    assert failure
    said = failure.message.partition(" failed: ")[2] if failure.fault is outcome.Fault.TASK else failure.message
    raise Mistake(said.rpartition("non-zero return code: ")[2][:1000])
