"""Refuses, before the first run, a watch that could not run here or would give wrong results."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rolecall.config import ansible_core
from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.galaxy import compatibility
from rolecall.overlay import copies


def check(watches: Sequence[Watch], project: Path) -> None:
    if problems := [*_core_problems(watches), *compatibility.problems(project, watches)]:
        raise UsageError("\n".join(problems))
    check_roles(watches, project)


def check_roles(watches: Sequence[Watch], project: Path) -> None:
    """Refuses an edit of a bundled role that would not be used, or must not be."""
    copies.read(project)
    copies.refuse_ignored(project, watches)


def _core_problems(watches: Sequence[Watch]) -> Iterator[str]:
    if kinds := [watch.kind for watch in watches if not ansible_core.is_installed(watch.core)]:
        yield (
            f"{', '.join(kinds)}: this needs ansible-core {ansible_core.SDK}, as Operator SDK has it. "
            f"Run `{ansible_core.INSTALL_COMMAND}` once. If the roles are written for {ansible_core.current().name}, "
            "add `ansibleCore: current` to each watch instead."
        )
    for watch in watches:
        if watch.is_bundled and watch.core.series < (2, 19):
            yield f"{watch.kind}: a bundled role cannot run on {watch.core.name}. Write `ansibleCore: current`."
