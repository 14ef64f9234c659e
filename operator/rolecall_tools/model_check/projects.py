"""Chooses the roles of a project to check, and never checks a bundled role in place of an edited one."""

from collections.abc import Iterator
from pathlib import Path

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.overlay import copies, origin, trees
from rolecall_tools.model_check import checking
from rolecall_tools.model_check.content import Content


def check(project: Path, role: str | None, depth: int | None) -> Iterator[checking.Verdict]:
    models, copied = checking.models(), copies.names(project)
    choices = f"There are models of {', '.join(models)}."
    if role and (role := Path(role).name.removeprefix("rolecall.ops.")) not in models:
        raise UsageError(f"There is no model of the role {role}. {choices}")
    if not (roles := [role] if role else [name for name in models if {*copied} & {*models[name].roles()}]):
        raise UsageError(
            f"This project has no copy of a store's role. Make one with `rolecall role copy`, "
            f"or name a bundled role to check. {choices}"
        )
    for name in (used for each in roles for used in reversed(models[each].roles())):
        if name not in copied and (project / "roles" / name).is_dir() and project.resolve() != bundle.ROOT:
            raise UsageError(
                f"roles/{name} would not be checked, because `rolecall role copy` did not write it. Move it away, run "
                f"`rolecall role copy {name}`, and make your edits in the copy."
            )
    with copies.effective_collection(project) as collection:
        for name in roles:
            yield checking.check(models[name](Content(collection)), depth)


def check_overlay(tree: trees.Tree) -> Iterator[checking.Verdict]:
    """Checks each store's role that the overlay's copied roles or plugins change."""
    units = {*origin.records(tree), origin.PLUGINS}
    edited = {unit for unit in units if origin.replaces_files(tree, unit)}
    models = checking.models() if edited else {}
    used = {name: {origin.PLUGINS, *(f"roles/{role}" for role in model.roles())} for name, model in models.items()}
    if roles := [name for name in models if edited & used[name]]:
        with copies.collection_with({name: tree[name] for name in tree if origin.unit_of(name) in units}) as collection:
            for name in roles:
                yield checking.check(models[name](Content(collection)))
