"""Watches on the metadata of whole kinds. They keep no objects, so memory does not follow the cluster's size."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Kind, Object
from rolecall.util import aio

log = logging.getLogger(__name__)

_ASK_AGAIN_AFTER = 300.0  # RBAC permissions can be granted while the operator runs
_REFUSALS = (403, 404, 405)


@dataclass(frozen=True)
class Change:
    kind: Kind
    type: str
    metadata: Object


class MetadataWatches:
    def __init__(
        self, client: Client, everywhere: bool, on_change: Callable[[Change], None], on_gap: Callable[[Kind], None]
    ) -> None:
        """`on_gap` is called when changes of a kind may have gone unseen."""
        self._client = client
        self._everywhere = everywhere
        self._on_change = on_change
        self._on_gap = on_gap
        self._tasks: dict[tuple[Kind, str], asyncio.Task[None]] = {}
        self._refused: dict[tuple[Kind, str], float] = {}

    async def ensure(self, kind: Kind, namespace: str) -> bool:
        """Every change made after this returns is delivered. Returns False if the operator may not watch the kind."""
        scopes = ["", namespace] if self._everywhere and namespace else [namespace]
        if any((kind, scope) in self._tasks for scope in ("", namespace)):
            return True
        for scope in scopes:
            if time.monotonic() < self._refused.get((kind, scope), 0):
                continue
            try:
                since = await self._client.current_version(kind.path(scope))
            except ApiError as error:
                if error.status not in _REFUSALS:
                    raise
                self._give_up(kind, scope, error, warn=scope == scopes[-1])
                continue
            if (kind, scope) not in self._tasks:
                self._tasks[kind, scope] = asyncio.create_task(self._supervise(kind, scope, since))
            return True
        return False

    async def aclose(self) -> None:
        if self._tasks:
            await aio.cancel(*self._tasks.values())

    async def _supervise(self, kind: Kind, scope: str, since: str) -> None:
        versions = iter([since])  # a restart has no version, so it reports a gap and no change stays unseen
        name = f"The watch on {kind.plural} in {scope or 'all namespaces'}"
        await aio.supervised(name, lambda: self._follow(kind, scope, next(versions, "")))

    async def _follow(self, kind: Kind, scope: str, since: str) -> None:
        path = kind.path(scope)
        while True:
            try:
                if not since:
                    since = await self._client.current_version(path)
                    self._on_gap(kind)
                async for event_type, metadata in self._client.watch_metadata(path, since):
                    since = metadata["resourceVersion"]
                    if event_type != "BOOKMARK":
                        self._on_change(Change(kind, event_type, metadata))
            except ApiError as error:
                if error.status in _REFUSALS:
                    del self._tasks[kind, scope]
                    self._give_up(kind, scope, error, warn=error.status != 404)
                    if error.status != 404:  # its readers must learn that they need periodic runs
                        self._on_gap(kind)
                    return
                if error.status in (410, 504):  # the version is too old, or too new after a restore of the cluster
                    since = ""
                log.debug("The watch on %s broke off: %s", path, error)
            await asyncio.sleep(1)

    def _give_up(self, kind: Kind, scope: str, error: ApiError, warn: bool) -> None:
        if error.status != 404:
            self._refused[kind, scope] = time.monotonic() + _ASK_AGAIN_AFTER
        if warn:
            log.warning(
                "Changes to %s are found only by periodic runs; allow list and watch on them. %s", kind.plural, error
            )
