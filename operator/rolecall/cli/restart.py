"""`rolecall restart`: restarts a store's pods by its ordinary rollout."""

from typing import TYPE_CHECKING

from rolecall.cli import chore, cluster, common

if TYPE_CHECKING:
    from rolecall.kube.client import Client


def restart(
    resource: chore.Resource,
    wait: chore.Wait = True,
    timeout: chore.Timeout = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Restart every pod of a store, one at a time, as a rolling change does."""
    from rolecall.kube.annotations import RESTART
    from rolecall_tools.chores import target

    async def work(client: "Client") -> None:
        limit = chore.seconds(timeout)
        await chore.request(await target.find(client, resource, namespace), RESTART, "", wait, limit)

    cluster.run(kubeconfig, context, work)
