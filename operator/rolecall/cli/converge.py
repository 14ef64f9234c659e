"""`rolecall converge`: apply a resource and run its role in the foreground."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli import common, output


def converge(
    filename: Annotated[Path, typer.Option("--filename", "-f", help="The resource, and any objects that it needs.")],
    namespace: Annotated[str | None, typer.Option("--namespace", "-n", help="For objects that have none.")] = None,
    timeout: Annotated[str, typer.Option(help="Give up after this long; 0s for never.")] = "10m",
    delete: Annotated[bool, typer.Option("--delete", help="Delete them instead, and run the finalizer.")] = False,
    output_format: output.FormatOption = output.Format.TEXT,
    overlay: common.Overlay = None,
    record: common.Record = None,
    watches_file: common.WatchesFile = None,
    engine: common.EngineChoice = common.Engine.WARM,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
    verbose: common.Verbose = False,
) -> None:
    """Apply a resource and run its role until it is Ready (exit 0) or Stalled (exit 1), with no operator running."""
    import contextlib

    import rolecall_tools.converge
    from rolecall.kube import manifests
    from rolecall.kube.client import Client
    from rolecall.kube.credentials import Credentials
    from rolecall.loop.options import Options, RunOptions
    from rolecall.overlay import manager, sources
    from rolecall.proxy.recording import CallsFile

    async def work() -> list[rolecall_tools.converge.Progress]:
        path = common.watches_path(watches_file)
        watches, documents = common.watches_to_run(path, overlay), manifests.read(filename)
        seconds = common.duration("--timeout", timeout)
        credentials = Credentials(kubeconfig, context)
        default_namespace = namespace or credentials.default_namespace()
        options = Options(
            path.absolute().parent,
            common.default_workers(),
            engine is common.Engine.WARM,
            namespaces=[default_namespace],
            runs=RunOptions(calls_file=CallsFile(record) if record else None),
            overlay=manager.Settings(sources.parse(overlay, default_namespace)) if overlay else None,
        )
        async with contextlib.aclosing(Client(credentials)) as client:
            return await rolecall_tools.converge.converge(
                client, watches, options, documents, default_namespace, seconds, delete
            )

    common.start_logging(verbose)
    with common.explained_errors():
        results = common.run_async(work())
    fields = ("resource", "ok", "reason", "message", "runs", "changed")
    summary = {
        "ok": all(result.ok for result in results),
        "changed": sum(result.changed for result in results),
        "resources": [{name: getattr(result, name) for name in fields} for result in results],
    }
    if output_format is output.Format.TEXT:
        for result in results:
            state = ("deleted" if delete else "Ready") if result.ok else "failed" if result.done else "timed out"
            typer.echo(f"{result.resource}: {state}: {result.message} (runs={result.runs} changed={result.changed})")
    else:
        output.dump(summary, output_format)
    raise typer.Exit(0 if summary["ok"] else 1)
