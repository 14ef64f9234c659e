"""The user's side of an overlay in a ConfigMap: writes it, and waits for the operator's verdict."""

import asyncio
import contextlib
from collections.abc import Collection

from rolecall import announcement
from rolecall.errors import UsageError
from rolecall.kube.client import Client
from rolecall.overlay import sources, trees


async def find_target(client: Client, kinds: Collection[str], namespace: str | None) -> sources.ConfigMap:
    """That of the running operator. If there are several, of the one which serves these kinds."""
    running = [
        each
        for each in await announcement.find(client) or []
        if each.host and each.overlay.startswith(sources.PREFIX) and namespace in (None, each.namespace)
    ]
    named = sorted({each.overlay for each in running if {*kinds} & {*each.kinds}})
    if len(named) != 1:
        seen = f"There is more than one overlay for these kinds: {', '.join(named)}." if named else _NONE
        raise UsageError(f"{seen} Name one with --to NAMESPACE/NAME.")
    return target(named[0], "")


_NONE = "No operator that you can see serves these kinds with --overlay configmap:NAME."


def target(text: str, namespace: str) -> sources.ConfigMap:
    found = sources.parse(sources.PREFIX + text.removeprefix(sources.PREFIX), namespace)
    assert isinstance(found, sources.ConfigMap)
    return found


async def publish(client: Client, place: sources.ConfigMap, files: trees.Tree, selector: str | None) -> trees.Tree:
    """Returns the whole overlay. With a selector, the others keep what they run, even if a later one was refused."""
    found, tree = await client.get(place.key.path), files
    if selector is not None:
        accepted = await client.get(place.accepted.key.path)
        was_refused = sources.Verdict.of(accepted).problems.get("stable")
        stable, _, _ = trees.split(sources.tree_in(accepted if was_refused else found))
        tree = trees.joined(stable, files, selector)
    manifest = place.holding(tree)
    if found:  # with its version, so that two people cannot undo each other unawares
        await client.request("PUT", place.key.path, manifest | {"metadata": found["metadata"]})
    else:
        await client.request("POST", sources.CONFIG_MAP.path(place.namespace), manifest)
    return tree


async def verdict(client: Client, place: sources.ConfigMap, tree: trees.Tree, seconds: float) -> sources.Verdict | None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while (said := sources.Verdict.of(await client.get(place.accepted.key.path))).seen != trees.revision(tree):
                await asyncio.sleep(0.3)
            return said
    return None
