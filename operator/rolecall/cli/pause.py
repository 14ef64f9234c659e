"""`rolecall pause` and `rolecall resume`: stop and start the runs of one resource, of any kind."""

from typing import TYPE_CHECKING

from rolecall.cli import chore, cluster, common

if TYPE_CHECKING:
    from rolecall.kube.client import Client


def pause(
    resource: chore.Resource,
    wait: chore.Wait = True,
    timeout: chore.Timeout = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Stop the operator's runs for a resource, and wait for the one in progress. Its pods go on serving."""
    cluster.run(kubeconfig, context, lambda client: _set(client, resource, namespace, True, wait, timeout))


def resume(
    resource: chore.Resource,
    wait: chore.Wait = True,
    timeout: chore.Timeout = None,
    namespace: cluster.Namespace = None,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Let the operator run a paused resource again, and wait for the first run."""
    cluster.run(kubeconfig, context, lambda client: _set(client, resource, namespace, False, wait, timeout))


async def _set(
    client: "Client", words: list[str], namespace: str | None, paused: bool, wait: bool, timeout: str | None
) -> None:
    from rolecall.kube.annotations import PAUSED, is_paused
    from rolecall_tools.chores import progress, target

    limit, found = chore.seconds(timeout), await target.find(client, words, namespace)
    key = found.key
    await found.require_operated()
    if not (paused or is_paused(found.resource["metadata"])):
        chore.say(f"{key} is not paused.")
        return
    await found.annotate(PAUSED, "true" if paused else None)
    chore.say(f"Annotated {key} with {PAUSED}=true" if paused else f"Removed the annotation {PAUSED} from {key}")
    if wait:
        afterwards = "The annotation stays, but a run may be in progress." if paused else ""
        await chore.follow(client, key, lambda now: progress.of_pause(key, now, paused), limit, afterwards)
