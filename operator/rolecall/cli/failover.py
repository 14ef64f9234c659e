"""`rolecall failover`: makes another pod of a store the leader."""

from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import chore, cluster, common

if TYPE_CHECKING:
    from rolecall.kube.client import Client


def failover(
    resource: chore.Resource,
    to: Annotated[
        str, typer.Option(metavar="POD", help="The pod to promote. With `any`, every shard promotes its best replica.")
    ] = "any",
    wait: chore.Wait = True,
    timeout: chore.Timeout = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Make another pod the primary, without losing a write. The operator does not move it back."""
    from rolecall.kube.annotations import FAILOVER
    from rolecall_tools.chores import target
    from rolecall_tools.inspection import kinds

    async def work(client: "Client") -> None:
        limit, pod = chore.seconds(timeout), to.removeprefix("pod/")
        kinds.check_name(pod, "--to")
        await chore.request(await target.find(client, resource, namespace), FAILOVER, f"{pod}@", wait, limit)

    cluster.run(kubeconfig, context, work)
