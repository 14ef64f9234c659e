"""`rolecall backup`: takes one backup of a store."""

from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import chore, cluster, common

if TYPE_CHECKING:
    from rolecall.kube.client import Client


def backup(
    resource: chore.Resource,
    name: Annotated[str | None, typer.Option(help="The backup's name. Default: a new one, after the store's.")] = None,
    wait: chore.Wait = True,
    timeout: chore.Timeout = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Back up a store now, to where its spec.backup says."""
    from rolecall_tools.chores import backups, progress, target

    async def work(client: "Client") -> None:
        limit, store = chore.seconds(timeout), await target.find(client, resource, namespace)
        await store.require("backup")
        created = await backups.create(store, await store.kind_for("backup"), name, "manual")
        await chore.await_operation(client, created, progress.of_backup, wait, limit)

    cluster.run(kubeconfig, context, work)
