"""`rolecall plan`: what a spec, or an edited role, would do now."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.kube.objects import Object


def plan(
    resource: Annotated[list[str] | None, cluster.resource_argument("Instead of -f: its spec as it is.")] = None,
    filename: Annotated[Path | None, typer.Option("--filename", "-f", help="The new spec; - for the input.")] = None,
    overlay: common.Overlay = None,
    timeout: Annotated[str, typer.Option(help="For each run, since a task may wait for what never comes.")] = "2m",
    namespace: cluster.Namespace = None,
    choice: output.Choice = output.Format.TEXT,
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
    from rolecall_tools.display import runs
    from rolecall_tools.inspection import kinds

    async def work(client: "Client") -> "Object":
        if bool(resource) == bool(filename):
            raise UsageError("Give either -f FILE or KIND/NAME.")
        path, where = common.watches_path(watches_file), namespace or client.credentials.default_namespace()
        seconds = common.duration("--timeout", timeout)
        watches = [watch.model_copy(update={"run_deadline": seconds}) for watch in common.watches_to_run(path)]
        if filename:
            files = sorted(filename.glob("*.y*ml")) if filename.is_dir() else [filename]
            documents = [
                each for file in files for each in manifests.read(Path("/dev/stdin") if str(file) == "-" else file)
            ]
            edits = [await planning.rehearse_applying(client, document, where) for document in documents]
        else:
            key = await kinds.key_of(client, resource or [], where)
            live = await kinds.require(client, key)
            edits = [Change(key, live, live)]
        settings = manager.Settings(sources.parse(overlay, where)) if overlay else None
        options = Options(path.absolute().parent, 1, engine is common.Engine.WARM, overlay=settings)
        return await planning.plan(client, watches, options, edits)

    # With one of these, a module would find the API server by itself, and not through the proxy.
    for name in [name for name in os.environ if name.startswith(("K8S_AUTH_", "HELM_KUBE"))]:
        del os.environ[name]
    found = cluster.run(kubeconfig, context, work)
    if choice is output.Format.TEXT:
        for each in found["plans"]:
            output.show(*runs.plan(each), "")
    else:
        output.dump(found, choice)
    results = {each["result"] for each in found["plans"]}
    raise typer.Exit(1 if results & {"failed", "stalled"} else output.NOT_WELL if "incomplete" in results else 0)
