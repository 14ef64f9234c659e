"""`rolecall status`: what someone on call needs."""

from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rolecall.kube.client import Client
    from rolecall.kube.objects import Object


def status(
    resource: Annotated[list[str] | None, cluster.resource_argument("With no name, every resource is listed.")] = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Go on showing it as it changes.")] = False,
    namespace: cluster.Namespace = None,
    everywhere: Annotated[bool, typer.Option("--all-namespaces", "-A", help="List those of all namespaces.")] = False,
    choice: output.Choice = output.Format.TEXT,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Show how a resource is, what it is doing and what last failed. Exits with 3 if it is not Ready."""
    from rich.live import Live

    from rolecall_tools.display import resources
    from rolecall_tools.inspection import kinds, reports, states

    def view(found: "Object") -> "RenderableType":
        return resources.overview(found, everywhere) if "items" in found else resources.details(found)

    def show(found: "Object") -> None:
        if choice is output.Format.TEXT:
            output.show(view(found), *[""] * watch)
        else:
            output.dump(found, choice, in_a_stream=watch)

    async def work(client: "Client") -> "Object":
        where = namespace or client.credentials.default_namespace()
        key = await kinds.key_of(client, resource, where) if resource else None

        async def look() -> "Object":
            if key and key.name:
                return await reports.details(client, key)
            return await reports.overview(client, key and key.kind, "" if everywhere else where)

        if watch and choice is output.Format.TEXT and output.console().is_terminal:
            with Live(console=output.console(), auto_refresh=False) as live:
                async for found in cluster.again_and_again(look):
                    live.update(view(found), refresh=True)
        shown: Object = {}
        async for found in cluster.again_and_again(look):
            if found != shown:
                show(shown := found)
            if not watch:
                break
        return shown

    if cluster.run(kubeconfig, context, work).get("state", states.READY) != states.READY:
        raise typer.Exit(output.NOT_WELL)
