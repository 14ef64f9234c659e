"""Options and behaviour that several commands share."""

import contextlib
import enum
import logging
import os
import signal
import sys
from collections.abc import Coroutine, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from rolecall import bundle
from rolecall.config import durations
from rolecall.errors import UsageError
from rolecall.telemetry import logs

if TYPE_CHECKING:
    from rolecall.config.watch import Watch

T = TypeVar("T")
_SECONDS_TO_CANCEL, _SECONDS_TO_CLEAN_UP = 2, 20  # after SIGTERM; see run_async

Kubeconfig = Annotated[str | None, typer.Option(help="The kubeconfig file. Default: KUBECONFIG, or ~/.kube/config.")]
Context = Annotated[str | None, typer.Option(help="The kubeconfig context.")]
WatchesFile = Annotated[Path | None, typer.Option(help="Default: ./watches.yaml if it exists, else the bundled one.")]


class Engine(enum.StrEnum):
    WARM = "warm"
    STOCK = "stock"


EngineChoice = Annotated[
    Engine, typer.Option(help="warm forks each run from a preloaded Ansible; stock starts ansible-playbook each time.")
]
Overlay = Annotated[
    str | None,
    typer.Option(help="Roles and hooks that override the project's: a folder, or configmap:[NAMESPACE/]NAME."),
]
Record = Annotated[
    Path | None, typer.Option(envvar="ROLECALL_RECORD", help="Append the API calls to this file, for `rolecall rbac`.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Log the start of each run too.")]


def watches_path(given: Path | None) -> Path:
    return given or bundle.project_root() / "watches.yaml"


def watches_to_run(path: Path, overlay: str | None = None) -> list["Watch"]:
    """Loads the watches. Raises UsageError for any that cannot run here, or would give wrong results."""
    from rolecall.config import watches_file
    from rolecall.loop import preflight

    watches = watches_file.load(path)
    preflight.check(watches, path.absolute().parent)
    if path.parent == bundle.ROOT and not overlay:
        _refuse_roles_without_project()
    return watches


def _refuse_roles_without_project() -> None:
    """Without a watches.yaml the bundled roles run, which is not what someone expects who has edited them here."""
    from rolecall.overlay import copies, usage

    if home := bundle.folder_with_copies(Path.cwd()):
        raise UsageError(
            f"The copy of {', '.join(copies.names(home))} in {home} would be ignored, because these watches are the "
            f"bundled ones. Use {home / 'watches.yaml'}. If there is none, write `- collection: rolecall.ops` in it."
        )
    if namesakes := usage.namesakes(Path.cwd()):
        raise UsageError(
            f"{', '.join(namesakes)} in this folder would be ignored, because it has no watches.yaml. Add "
            "`--overlay .`, or start again with `rolecall role copy`. To run the bundled roles, use another folder."
        )


def duration(flag: str, text: str) -> float:
    try:
        return durations.parse(text)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from None


def default_workers() -> int:
    """The CPU count, but at least two, so that one hanging run never blocks all others."""
    return max(2, len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)


def start_logging(verbose: bool) -> None:
    logs.start(logging.DEBUG if verbose else logging.INFO)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Runs a command's work. SIGTERM cancels it, so that it cleans up, and ends the process if that takes too long.

    This uses signal.signal, because an asyncio signal handler is not called while the event loop is blocked, for
    example by parsing a large file or reading standard input.
    """
    import asyncio

    def terminate(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    async def cancellable() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task

        def cancel() -> None:
            signal.alarm(_SECONDS_TO_CLEAN_UP)
            task.cancel()

        def on_sigterm(*_: object) -> None:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a second one ends it at once
            signal.signal(signal.SIGALRM, terminate)
            signal.alarm(_SECONDS_TO_CANCEL)
            loop.call_soon_threadsafe(cancel)

        signal.signal(signal.SIGTERM, on_sigterm)
        try:
            return await work
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    try:
        return asyncio.run(cancellable())
    except asyncio.CancelledError:
        raise typer.Exit(128 + signal.SIGTERM) from None


@contextlib.contextmanager
def explained_errors() -> Iterator[None]:
    """Turns an error that the user can fix into a message and exit code 1, with no traceback."""
    from rolecall.kube.client import ApiError

    try:
        yield
    except (UsageError, ApiError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
