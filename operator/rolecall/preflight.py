"""Refuses, before the first run, a watch that could not run here or would give wrong results."""

from collections.abc import Iterator, Sequence

from rolecall import cores
from rolecall.errors import UsageError
from rolecall.watches.schema import Watch


def check(watches: Sequence[Watch]) -> None:
    if problems := list(_core_problems(watches)):
        raise UsageError("\n".join(problems))


def _core_problems(watches: Sequence[Watch]) -> Iterator[str]:
    if kinds := [watch.kind for watch in watches if not cores.is_installed(watch.core)]:
        yield (
            f"{', '.join(kinds)}: this needs ansible-core {cores.SDK}, as Operator SDK has it. "
            f"Run `{cores.INSTALL_COMMAND}` once. If the roles are written for {cores.current().name}, "
            "add `ansibleCore: current` to each watch instead."
        )
    for watch in watches:
        if watch.is_bundled and watch.core.series < (2, 19):
            yield f"{watch.kind}: a bundled role cannot run on {watch.core.name}. Write `ansibleCore: current`."
