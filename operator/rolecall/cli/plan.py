"""`rolecall plan`: shows what a new spec, or an edited role, would do now."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client


def plan(
    resource: Annotated[
        list[str] | None, cluster.resource_argument("Plan for its current spec, instead of -f.")
    ] = None,
    filename: Annotated[
        Path | None, typer.Option("--filename", "-f", help="A file or folder with the new spec; - for stdin.")
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show every diff in full, also of new objects.")] = False,
    overlay: common.Overlay = None,
    timeout: Annotated[
        str, typer.Option(help="The limit for each run. A task may wait forever for a dry-run change.")
    ] = "2m",
    namespace: cluster.Namespace = None,
    output_format: output.FormatOption = output.Format.TEXT,
    watches_file: common.WatchesFile = None,
    engine: common.EngineChoice = common.Engine.WARM,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Show what the roles in this folder would do now. It changes nothing.

    Exits with 1 if a run would fail or stall, and with 3 if the plan could not follow it to its end.
    """
    from rolecall.kube import manifests
    from rolecall.loop.options import Options
    from rolecall.overlay import manager, sources
    from rolecall.proxy.dry_run import Change
    from rolecall_tools import planning
    from rolecall_tools.display.plans import render
    from rolecall_tools.inspection import kinds

    async def work(client: "Client") -> list[planning.Plan]:
        if bool(resource) == bool(filename):
            raise UsageError("Give either -f FILE or KIND/NAME.")
        path, default_namespace = common.watches_path(watches_file), namespace or client.credentials.default_namespace()
        seconds = common.duration("--timeout", timeout)
        watches = [watch.model_copy(update={"run_deadline": seconds}) for watch in common.watches_to_run(path, overlay)]
        if filename:
            files = sorted(filename.glob("*.y*ml")) if filename.is_dir() else [filename]
            documents = [
                each for file in files for each in manifests.read(Path("/dev/stdin") if str(file) == "-" else file)
            ]
            edits = [await planning.dry_run_apply(client, document, default_namespace) for document in documents]
        else:
            key = await kinds.key_of(client, resource or [], default_namespace)
            live = await kinds.require(client, key)
            edits = [Change(key, live, live)]
        settings = manager.Settings(sources.parse(overlay, default_namespace)) if overlay else None
        options = Options(path.absolute().parent, 1, engine is common.Engine.WARM, overlay=settings)
        return await planning.plan(client, watches, options, edits)

    # These variables would make a module bypass the proxy, so that its writes would not be dry runs.
    for name in [name for name in os.environ if name.startswith(("K8S_AUTH_", "HELM_KUBE"))]:
        del os.environ[name]
    plans = cluster.run(kubeconfig, context, work)
    if output_format is output.Format.TEXT:
        for each in plans:
            output.show(*render(each, diff), "")
    else:
        output.dump(planning.as_data(plans), output_format)
    results = {each.report["result"] for each in plans}
    raise typer.Exit(1 if results & {"failed", "stalled"} else output.EXIT_UNHEALTHY if "incomplete" in results else 0)
