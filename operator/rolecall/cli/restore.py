"""`rolecall restore`: replaces a store's data with a backup, after saying what will be lost."""

from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import chore, cluster, common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.kube.objects import Kind, Object
    from rolecall_tools.chores.target import Target


def restore(
    resource: chore.Resource,
    backup: Annotated[str | None, typer.Option(help="The backup's name. Default: list the backups, and ask.")] = None,
    keep_old_volumes: Annotated[
        bool, typer.Option("--keep-old-volumes", help="Keep the volumes that have the current data.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. This needs --backup.")] = False,
    wait: chore.Wait = True,
    timeout: chore.Timeout = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Replace a store's data with a backup, behind the same name and password."""
    from rolecall_tools.chores import backups, progress, target

    async def find(client: "Client") -> tuple["Target", "Kind", "Kind"]:
        store = await target.find(client, resource, namespace)
        await store.require("restore")
        store.require_active()
        return store, await store.kind_for("backup"), await store.kind_for("restore")

    async def choices(client: "Client") -> tuple["Target", list["Object"]]:
        store, kind, _ = await find(client)
        return store, [await backups.named(store, kind, backup)] if backup else await backups.usable(store, kind)

    # The questions are asked between two connections, so that Ctrl-C ends them at once.
    with common.explained_errors():
        limit = chore.seconds(timeout)
        seen, offered = cluster.run(kubeconfig, context, choices)
        output.show(backups.table(offered), "")
        if yes and not backup:
            raise UsageError("--yes needs --backup, because the latest backup may already lack what you have lost.")
        chosen = offered[0] if backup else _choose(offered)
        for line in backups.losses(seen.key, chosen, keep_old_volumes):
            chore.say(line)
        if not yes and _ask(f"Type the store's name, {seen.key.name}, to go on") != seen.key.name:
            raise UsageError("That is not the store's name. Nothing was restored.")

    async def work(client: "Client") -> None:
        store, backup_kind, kind = await find(client)
        source = await backups.named(store, backup_kind, chosen["metadata"]["name"])
        pairs = (store.resource, seen.resource), (source, chosen)
        if any(now["metadata"]["uid"] != then["metadata"]["uid"] for now, then in pairs):
            raise UsageError("The store or the backup was created again in the meantime. Nothing was restored.")
        spec = {"backup": source["metadata"]["name"], "force": True}
        spec |= {"keepOldVolumes": True} if keep_old_volumes else {}
        created = await backups.create(store, kind, None, "restore", **spec)
        await chore.await_operation(client, created, progress.of_operation, wait, limit)

    cluster.run(kubeconfig, context, work)


def _choose(offered: list["Object"]) -> "Object":
    by_name = {each["metadata"]["name"]: each for each in offered}
    name = _ask("Which backup?", default=next(iter(by_name)))
    if name not in by_name:
        raise UsageError(f"{name!r} is not one of this store's backups. Nothing was restored.")
    return by_name[name]


def _ask(question: str, default: str = "") -> str:
    try:
        return str(typer.prompt(question, default=default, show_default=bool(default))).strip()
    except typer.Abort:
        raise UsageError("There was no answer, so nothing was restored. In a script, use --backup and --yes.") from None
