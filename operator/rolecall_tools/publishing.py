"""`rolecall publish`: writes an overlay to its ConfigMap, and waits for the operator to accept or refuse it."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.galaxy import image
from rolecall.kube import heartbeat
from rolecall.kube.client import ApiError, Client
from rolecall.overlay import origin, sources, trees, usage
from rolecall_tools.inspection import kinds


async def find_target(
    client: Client, watches: Sequence[Watch], namespace: str | None, preferred: Sequence[Watch] = ()
) -> sources.ConfigMap:
    """The overlay ConfigMap of the running operator that serves the `preferred` kinds, or else any of the watches'."""
    running = [
        each
        for each in await heartbeat.find(client) or []
        if each.host and each.overlay.startswith(sources.PREFIX) and namespace in (None, each.namespace)
    ]

    def overlays_for(wanted: Sequence[Watch]) -> list[str]:
        return sorted({each.overlay for each in running if any(_kind(watch) in each.kinds for watch in wanted)})

    named = overlays_for(preferred) or overlays_for(watches)
    if len(named) != 1:
        problem = (
            f"There is more than one overlay for these kinds: {', '.join(named)}."
            if named
            else _NO_OPERATOR.format(", ".join(watch.kind for watch in watches))
        )
        raise UsageError(f"{problem} You can name the ConfigMap with --to NAMESPACE/NAME.")
    return target(named[0], "")


_NO_OPERATOR = (
    "No operator that you can see serves {} with --overlay configmap:NAME. Is this the folder of its project?"
)


def watches_using_copies(project: Path, watches: Sequence[Watch], files: trees.Tree) -> list[Watch]:
    return [watch for watch in watches if usage.of(project.resolve(), [watch]).bundled & origin.records(files).keys()]


async def part_for(
    client: Client, config_map: sources.ConfigMap, project: Path, watches: Sequence[Watch], files: trees.Tree
) -> tuple[trees.Tree, list[str]]:
    """The project's files without those that only another operator's kinds use, and the names of what is left out.

    A project with copied roles often has two operators: its own, and the one that serves the bundled kinds.
    """
    operators = [each for each in await heartbeat.find(client) or [] if each.host and each.overlay == str(config_map)]
    served = [watch for watch in watches if any(_kind(watch) in each.kinds for each in operators)]
    unserved = _used_by(project, watches) - _used_by(project, served) if served else set()
    owners = {name: "/".join(name.split("/")[:2]) for name in files}
    kept = {name: content for name, content in files.items() if owners[name] not in unserved}
    if not kept:
        raise UsageError(f"The operator of {config_map} serves no kind that uses these files. Name another with --to.")
    return kept, sorted(unserved & {*owners.values()})


def _used_by(project: Path, watches: Sequence[Watch]) -> set[str]:
    roles = usage.of(project.resolve(), watches)
    playbooks = {f"playbooks/{Path(file).name}" for watch in watches for file in image.playbooks_of(watch)}
    return {*roles.own, *roles.bundled, *playbooks, *(f"hooks/{watch.kind.lower()}" for watch in watches)}


def _kind(watch: Watch) -> str:
    return f"{watch.kind}.{watch.group}".rstrip(".")


def target(text: str, namespace: str) -> sources.ConfigMap:
    found = sources.parse(sources.PREFIX + text.removeprefix(sources.PREFIX), namespace)
    assert isinstance(found, sources.ConfigMap)
    return found


async def publish(client: Client, config_map: sources.ConfigMap, files: trees.Tree, selector: str | None) -> trees.Tree:
    """Writes `files` to the ConfigMap, and returns the whole overlay that it then holds.

    With a selector, the files become the canary revision. All other resources keep the revision that they run now, even
    if a newer one was published and refused.
    """
    found, tree = await client.get(config_map.key.path), files
    if found and (found.get("data") or found.get("binaryData")) and sources.ARCHIVE not in found.get("binaryData", {}):
        raise UsageError(f"The ConfigMap {config_map.name} is not an overlay, so it was not changed. Check its name.")
    if selector is not None:
        accepted = await client.get(config_map.accepted.key.path)
        was_refused = sources.OverlayStatus.of(accepted).problems.get("stable")
        stable, _, _ = trees.split(sources.tree_in(accepted if was_refused else found))
        tree = trees.joined(stable, files, selector)
    manifest = config_map.holding(tree)
    if found:  # keep its resourceVersion, so that a concurrent publish fails instead of being overwritten
        manifest["metadata"] = found["metadata"]
    await client.save(config_map.key, manifest, exists=bool(found))
    return tree


async def count_canaries(client: Client, config_map: sources.ConfigMap, selector: str) -> int | None:
    """How many resources match the selector. None if that is unknown, for example for lack of RBAC permissions."""
    operators = [each for each in await heartbeat.find(client) or [] if each.overlay == str(config_map)]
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


async def wait_for_verdict(
    client: Client, config_map: sources.ConfigMap, tree: trees.Tree, seconds: float
) -> sources.OverlayStatus | None:
    """The operator's verdict on this overlay, or None after the timeout."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while (
                verdict := sources.OverlayStatus.of(await client.get(config_map.accepted.key.path))
            ).seen != trees.revision(tree):
                await asyncio.sleep(0.3)
            return verdict
    return None
