"""`rolecall status`: shows the state of one resource in detail, or lists all resources."""

from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rolecall.kube.client import Client
    from rolecall.kube.objects import Object


def status(
    resource: Annotated[list[str] | None, cluster.resource_argument("With no name, every resource is listed.")] = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep printing as it changes.")] = False,
    namespace: cluster.Namespace = None,
    all_namespaces: Annotated[
        bool, typer.Option("--all-namespaces", "-A", help="List resources in all namespaces.")
    ] = False,
    output_format: output.FormatOption = output.Format.TEXT,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Show a resource's state, its current step and its last failure. Exits with 3 if it is not Ready."""
    from rich.live import Live

    from rolecall_tools.display import resources
    from rolecall_tools.inspection import kinds, reports, states

    def view(found: "Object") -> "RenderableType":
        return resources.overview(found, all_namespaces) if "items" in found else resources.details(found)

    def show(found: "Object") -> None:
        if output_format is output.Format.TEXT:
            output.show(view(found), *[""] * watch)
        else:
            output.dump(found, output_format, streaming=watch)

    async def work(client: "Client") -> "Object":
        default_namespace = namespace or client.credentials.default_namespace()
        key = await kinds.key_of(client, resource, default_namespace) if resource else None

        async def fetch() -> "Object":
            if key and key.name:
                return await reports.details(client, key)
            return await reports.overview(client, key and key.kind, "" if all_namespaces else default_namespace)

        if watch and output_format is output.Format.TEXT and output.console().is_terminal:
            with Live(console=output.console(), auto_refresh=False) as live:
                async for found in cluster.poll(fetch):
                    live.update(view(found), refresh=True)
        shown: Object = {}
        async for found in cluster.poll(fetch):
            if found != shown:
                show(shown := found)
            if not watch:
                break
        return shown

    if cluster.run(kubeconfig, context, work).get("state", states.READY) != states.READY:
        raise typer.Exit(output.EXIT_UNHEALTHY)
