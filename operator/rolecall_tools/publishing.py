"""The user's side of an overlay in a ConfigMap: writes it, and waits for the operator's verdict."""

import asyncio
import contextlib
from collections.abc import Collection

from rolecall.errors import UsageError
from rolecall.kube import heartbeat
from rolecall.kube.client import ApiError, Client
from rolecall.overlay import sources, trees
from rolecall_tools.inspection import kinds


async def find_target(client: Client, wanted: Collection[str], namespace: str | None) -> sources.ConfigMap:
    """That of the running operator. If there are several, of the one which serves these kinds."""
    running = [
        each
        for each in await heartbeat.find(client) or []
        if each.host and each.overlay.startswith(sources.PREFIX) and namespace in (None, each.namespace)
    ]
    named = sorted({each.overlay for each in running if {*wanted} & {*each.kinds}})
    if len(named) != 1:
        seen = (
            f"There is more than one overlay for these kinds: {', '.join(named)}."
            if named
            else _NONE.format(", ".join(kind.partition(".")[0] for kind in wanted))
        )
        raise UsageError(f"{seen} You can name the ConfigMap with --to NAMESPACE/NAME.")
    return target(named[0], "")


_NONE = "No operator that you can see serves {} with --overlay configmap:NAME. Is this the folder of its project?"


def target(text: str, namespace: str) -> sources.ConfigMap:
    found = sources.parse(sources.PREFIX + text.removeprefix(sources.PREFIX), namespace)
    assert isinstance(found, sources.ConfigMap)
    return found


async def publish(client: Client, place: sources.ConfigMap, files: trees.Tree, selector: str | None) -> trees.Tree:
    """Returns the whole overlay. With a selector, the others keep what they run, even if a later one was refused."""
    found, tree = await client.get(place.key.path), files
    if found and (found.get("data") or found.get("binaryData")) and sources.ARCHIVE not in found.get("binaryData", {}):
        raise UsageError(f"The ConfigMap {place.name} holds something else, and is left as it is. Check its name.")
    if selector is not None:
        accepted = await client.get(place.accepted.key.path)
        was_refused = sources.Verdict.of(accepted).problems.get("stable")
        stable, _, _ = trees.split(sources.tree_in(accepted if was_refused else found))
        tree = trees.joined(stable, files, selector)
    manifest = place.holding(tree)
    if found:  # with its version, so that two people cannot undo each other unawares
        manifest["metadata"] = found["metadata"]
    await client.save(place.key, manifest, exists=bool(found))
    return tree


async def canaries(client: Client, place: sources.ConfigMap, selector: str) -> int | None:
    """How many resources have these labels. None if the caller may not find out."""
    operators = [each for each in await heartbeat.find(client) or [] if each.overlay == str(place)]
    served = [each.kind for each in await kinds.served(client)]
    paths = {
        kind.path(name)
        for each in operators
        for kind in served
        if kind.with_group in each.kinds
        for name in each.namespaces or [""]
    }
    try:
        pages = [await client.request("GET", path, params={"labelSelector": selector}) for path in paths]
    except ApiError:
        return None
    return sum(len(page["items"]) for page in pages) if paths else None


async def verdict(client: Client, place: sources.ConfigMap, tree: trees.Tree, seconds: float) -> sources.Verdict | None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while (said := sources.Verdict.of(await client.get(place.accepted.key.path))).seen != trees.revision(tree):
                await asyncio.sleep(0.3)
            return said
    return None
