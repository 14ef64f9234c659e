"""`rolecall converge`: applies resources and reconciles them in the foreground, with the operator's own loop."""

import asyncio
import contextlib
import dataclasses
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.kube import heartbeat, manifests
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Object
from rolecall.loop import results
from rolecall.loop.manager import Manager
from rolecall.loop.options import Options
from rolecall.loop.results import Result
from rolecall.loop.workqueue import Priority
from rolecall_tools.install import crds

log = logging.getLogger(__name__)

_MAX_FAILURES = 3  # in a row. The operator would keep retrying, but here a person is waiting


@dataclass
class Progress:
    """The state of one resource, updated after each run."""

    resource: str
    done: bool = False
    ok: bool = False
    reason: str = "TimedOut"
    message: str = "No run finished"
    runs: int = 0
    changed: int = 0
    failures: int = 0

    def record(self, result: Result, deleting: bool) -> None:
        if isinstance(result, results.Skipped):
            self.done, self.ok = True, deleting and result is not results.SKIPPED_PAUSED
            self.reason, self.message = "Deleted" if self.ok else "NotRun", f"Not run, as {result.why}"
            return
        self.runs += 1
        if isinstance(result, Exception):
            self.failures += 1
            self.reason, self.message = "Error", str(result)
        else:
            self.failures = self.failures + 1 if result.outcome.failure else 0
            self.changed += result.outcome.counts.get("changed", 0)  # includes tasks with no_log
            self.reason, self.message = result.verdict.reason, result.verdict.message
            self.done, self.ok = result.verdict.ready or result.verdict.stalled, result.verdict.ready
        self.done |= self.failures >= _MAX_FAILURES


async def converge(
    client: Client,
    watches: Sequence[Watch],
    options: Options,
    documents: Sequence[Object],
    namespace: str,
    timeout: float,
    delete: bool,
) -> list[Progress]:
    """Applies or deletes the documents, and reconciles those of watched kinds until each is done.

    Other documents, such as a Secret, are only applied or deleted. A watched resource that a run creates or reads is
    reconciled too, because that run may be waiting for it, unless an operator may serve it.
    """
    by_type = {(f"{watch.group}/{watch.version}".lstrip("/"), watch.kind): watch for watch in watches}
    if not any((document["apiVersion"], document["kind"]) in by_type for document in documents):
        known = ", ".join(f"{kind} ({api_version})" for api_version, kind in by_type)
        raise UsageError(f"The file has no resource of a watched kind: {known}. Check it, or use --watches-file.")
    await _install_missing_crds(client, crds.of_project(options.project, watches), documents)
    operators = await _running_operators(client, namespace)
    for document in documents:
        if (document["apiVersion"], document["kind"]) in by_type:
            await _refuse_if_served(client, await manifests.locate(client, document, namespace), document, operators)

    progress: dict[Key, Progress] = {}
    finished = asyncio.Event()

    def on_result(key: Key, result: Result) -> None:
        if key in progress and not progress[key].done:
            progress[key].record(result, delete)
        if all(entry.done for entry in progress.values()):
            finished.set()

    def on_touch(key: Key) -> None:
        watch = by_type.get((key.kind.api_version, key.kind.name))
        is_served = any(dataclasses.replace(each, selector="").serves(key, None) for each in operators)
        if watch and not delete and not is_served and key not in progress and key not in followed:
            followed.add(key)
            controller.watches[key.kind] = watch
            controller.queue.add(key, Priority.CHANGE, "a resource that relies on it")

    followed: set[Key] = set()
    manager = Manager(client, watches, options, on_result, on_touch)
    controller = manager.controller
    others: list[Key] = []
    for document in documents:
        key = await manifests.locate(client, document, namespace)
        watch = by_type.get((document["apiVersion"], document["kind"]))
        if not watch and delete:
            others.append(key)
            continue
        changed = await (_delete(client, key) if delete else _apply(client, key, document))
        if watch:
            progress[key] = Progress(str(key), changed=int(changed))
            controller.watches[key.kind] = watch
            controller.enqueue(key, Priority.CHANGE, "rolecall converge")
    async with manager.running():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(finished.wait(), timeout or None)
    if all(entry.ok for entry in progress.values()):
        for key in reversed(others):  # last, since a finalizer may need them
            await _delete(client, key)
    return list(progress.values())


async def _running_operators(client: Client, namespace: str) -> list[heartbeat.Heartbeat]:
    found = await heartbeat.find(client)
    if found is None:
        log.warning("You may not list Leases in all namespaces, so make sure yourself that no operator serves this.")
        found = await heartbeat.find(client, namespace)
    return [each for each in found or () if each.host]


async def _refuse_if_served(
    client: Client, key: Key, document: Object, operators: Sequence[heartbeat.Heartbeat]
) -> None:
    """Two runs at once could each take a step that is safe only alone, such as restarting a member of a quorum."""
    live = await client.get(key.path, metadata_only=True) if operators else None
    labels = [each["metadata"].get("labels") or {} for each in (live, document) if each]
    for operator in operators:
        if any(operator.serves(key, each) for each in (*labels, labels[0] | labels[-1])):
            raise UsageError(
                f"Nothing was changed. The operator {operator.name} on {operator.host} serves {key}, and both would "
                "act on it at once. Use kubectl and let that operator do the work, or stop it first. If it was killed, "
                "try again in a minute."
            )


async def _install_missing_crds(client: Client, known: Sequence[Object], documents: Sequence[Object]) -> None:
    """Installs the missing CRDs of each document's whole API group, because a role may read its other kinds."""
    groups = {document["apiVersion"].rpartition("/")[0] for document in documents}
    for crd in known:
        spec = crd["spec"]
        if spec["group"] in groups and not await client.find_kind(
            spec["group"], spec["versions"][0]["name"], spec["names"]["kind"]
        ):
            await manifests.install_crd(client, crd)


async def _apply(client: Client, key: Key, document: Object) -> bool:
    """Returns whether the object is new or its generation changed."""
    before = await client.get(key.path, metadata_only=True)
    after = await client.apply(key.path, document)
    return not before or before["metadata"].get("generation") != after["metadata"].get("generation")


async def _delete(client: Client, key: Key) -> bool:
    found = await client.get(key.path, metadata_only=True)
    if found:
        await client.request("DELETE", key.path)
    return bool(found)
