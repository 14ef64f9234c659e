"""`rolecall report`: writes one archive for a bug report."""

import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import chore, cluster, common

if TYPE_CHECKING:
    from rolecall.kube.client import Client


def report(
    resource: chore.Resource,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to create. Default: KIND-NAME-TIME.tar.gz.")
    ] = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Write an archive for a bug report: a resource, its objects, Events, runs and logs, with Secrets masked."""
    from rolecall_tools.bug_report import archive, collecting
    from rolecall_tools.chores import target

    async def work(client: "Client") -> None:
        found = await target.find(client, resource, namespace)
        now = datetime.datetime.now(datetime.UTC)
        path = output or Path(f"{found.key.kind.name.lower()}-{found.key.name}-{now:%Y%m%d-%H%M%S}.tar.gz")
        collected = await collecting.collect(found)
        files = archive.files(found.resource, collected)
        archive.write(path, files)
        chore.say(f"Wrote {path}, with {len(files)} files.")
        if collected.missing:
            chore.say(f"Some things could not be read. {archive.MISSING} in the archive lists them.")
        if caution := archive.caution(collected):
            chore.say(caution)

    cluster.run(kubeconfig, context, work)
