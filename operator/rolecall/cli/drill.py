"""`rolecall drill`: tests whether a role recovers from kills, API errors and hand edits."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall_tools.drill.record import CaseRecord

_INSIDE = "ROLECALL_DRILL_INSIDE"  # set once the command has re-executed itself inside the sandbox
_OUTSIDE_SANDBOX_HINT = (
    "A drill creates and deletes namespaces, and injects faults into them. To run it there, add --outside-sandbox."
)


def drill(
    scenario: Annotated[Path, typer.Argument(help="A YAML file with a resource and its edits.", show_default=False)],
    case: Annotated[
        list[str] | None, typer.Option(help="Run only this case, such as kill-3 or 'api-*'. Repeatable.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed for all random choices.")] = 0,
    budget: Annotated[str, typer.Option(help="Start no case after this long; 0s for no limit.")] = "0s",
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, max=16, help="How many cases run at once.")] = 1,
    junit: Annotated[Path | None, typer.Option(help="Write the results to this file too, as JUnit XML.")] = None,
    journals: Annotated[Path, typer.Option(help="The folder for the log of each case.")] = Path(".rolecall/drill"),
    keep: Annotated[bool, typer.Option("--keep", help="Keep the namespace of a case that does not settle.")] = False,
    namespace: Annotated[str, typer.Option("--namespace", "-n", help="The prefix of the cases' namespaces.")] = "drill",
    outside_sandbox: Annotated[
        bool, typer.Option("--outside-sandbox", help="Allow a cluster other than the sandbox.")
    ] = False,
    output_format: output.FormatOption = output.Format.TEXT,
    overlay: common.Overlay = None,
    watches_file: common.WatchesFile = None,
    engine: common.EngineChoice = common.Engine.WARM,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show the operator's log.")] = False,
) -> None:
    """Test a role with injected kills, API errors and hand edits. Exits with 3 if a case fails."""
    with common.explained_errors():
        if not outside_sandbox:
            kubeconfig = _enter_sandbox(kubeconfig, context)

    import contextlib
    import logging
    import re

    from rolecall.kube.client import Client
    from rolecall.kube.credentials import Credentials
    from rolecall.loop.options import Options
    from rolecall.overlay import manager, sources
    from rolecall.telemetry import logs
    from rolecall_tools.drill import cases, reporting, runner
    from rolecall_tools.drill import scenario as scenarios

    records: list[CaseRecord] = []
    folder = journals / scenario.stem
    given = {
        "--watches-file": watches_file,
        "--overlay": overlay,
        "--kubeconfig": outside_sandbox and kubeconfig,
    }
    flags = [f"{flag}={value}" for flag, value in (given | {"--context": context}).items() if value]
    replay = ["rolecall", "drill", str(scenario), f"--seed={seed}", *flags, *["--outside-sandbox"] * outside_sandbox]

    def progress(record: "CaseRecord", number: int, total: int | None) -> None:
        to_stderr = output_format is not output.Format.TEXT
        colour = {"failed": "red", "passed": "green"}.get(reporting.result(record))
        typer.secho(f"[{number}/{total or '?'}] {reporting.line(record)}", fg=colour, err=to_stderr)
        if record.violation:
            command = shlex.join([*replay, f"--case={record.case}"])
            text = f"{reporting.explanation(record)}\njournal: {record.file}\nreplay: {command}"
            typer.echo("\n".join(f"    {line}" for line in text.splitlines()), err=to_stderr)

    async def work() -> None:
        path = common.watches_path(watches_file)
        watches = common.watches_to_run(path, overlay)
        loaded = scenarios.load(scenario, watches, cases.SKIPPABLE)
        if not re.fullmatch("[a-z0-9][a-z0-9-]{0,29}", namespace):
            raise UsageError("--namespace: use up to 30 lower-case letters, digits and hyphens.")
        seconds = common.duration("--budget", budget)
        settings = runner.Settings(folder, seed, seconds, case or (), jobs, namespace, keep, not outside_sandbox)
        for flag, place in (("--journals", folder), ("--junit", junit and junit.parent)):
            try:
                Path(place or ".").mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UsageError(f"{flag}: cannot create {place}: {error.strerror}.") from None
        credentials = Credentials(kubeconfig, context)
        overlay_settings = (
            manager.Settings(sources.parse(overlay, credentials.default_namespace())) if overlay else None
        )
        options = Options(path.absolute().parent, 2, engine is common.Engine.WARM, overlay=overlay_settings)
        async with contextlib.aclosing(Client(credentials)) as client:
            full_kubeconfig = credentials.whole_kubeconfig()
            await runner.drill(client, full_kubeconfig, watches, options, loaded, settings, records, progress)

    logs.start(logging.INFO if verbose else logging.CRITICAL)
    completed = False
    try:
        with common.explained_errors():
            common.run_async(work())
        completed = True
    finally:
        if junit and records:
            junit.write_bytes(reporting.junit(scenario.stem, seed, records, completed))
    if output_format is output.Format.TEXT:
        typer.echo(reporting.summary(records))
    else:
        output.dump(reporting.data(scenario.stem, seed, records), output_format)
    raise typer.Exit(output.EXIT_UNHEALTHY if any(record.violation for record in records) else 0)


def _enter_sandbox(kubeconfig: str | None, context: str | None) -> str:
    """Re-executes this command inside the sandbox's network, where checks can reach Services.

    Returns the kubeconfig to use. Refuses a kubeconfig that points at another cluster.
    """
    from rolecall.cli import sandbox

    if sys.platform != "linux":
        raise UsageError(f"{sandbox.NOT_LINUX} {_OUTSIDE_SANDBOX_HINT}")

    from rolecall_sandbox import enter
    from rolecall_sandbox.errors import SandboxError
    from rolecall_sandbox.state import State

    state = State.from_environment()
    named = kubeconfig or os.environ.get("KUBECONFIG")
    try:
        if context or (named and Path(named).resolve() != state.kubeconfig):
            from rolecall.kube.credentials import Credentials

            server = Credentials(kubeconfig, context).access.server
            if not state.running() or server != Credentials(str(state.kubeconfig)).access.server:
                raise UsageError(
                    f"{server} is not the sandbox. {_OUTSIDE_SANDBOX_HINT}\n"
                    'For the sandbox: rolecall sandbox up && eval "$(rolecall sandbox env)"'
                )
        state.require_running()
        if not os.environ.get(_INSIDE):
            os.environ[_INSIDE] = "1"
            enter.execute(state, [sys.executable, "-P", "-m", "rolecall", *sys.argv[1:]])
    except SandboxError as error:
        raise UsageError(str(error)) from None
    return kubeconfig or str(state.kubeconfig)
