"""Watches the kinds in watches.yaml, and queues each resource whose change passes the predicates.

It restarts the watches when they fail, and when a CRD or an RBAC permission is added or removed.
"""

import asyncio
import contextlib
import functools
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence

from rolecall.config.watch import Watch
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.loop import kopf_watch, predicates
from rolecall.loop.controller import Controller
from rolecall.util import aio

log = logging.getLogger(__name__)

_DISCOVERY_PERIOD, _PERIOD_WHILE_INCOMPLETE, _LONGEST_PAUSE = 30.0, 3.0, 15.0

Scopes = dict[Kind, tuple[str, ...]]  # the namespaces in which each kind can be watched; "" stands for all


class Informer:
    def __init__(
        self,
        client: Client,
        controller: Controller,
        watches: Sequence[Watch],
        namespaces: Sequence[str],
        predicate: predicates.Predicates,
        accepts: Callable[[Key], bool],
    ) -> None:
        self._client, self._controller, self._watches, self._namespaces = client, controller, watches, namespaces
        self._predicates, self._accepts = predicate, accepts
        self._warned: set[str] = set()
        self._incomplete = False

    async def run(self) -> None:
        """Runs until it is cancelled. Each restart lists every resource, and queues only those that changed."""
        await aio.supervised("Watching the resources", self._run)

    async def _run(self) -> None:
        pause, loop = 0.0, asyncio.get_running_loop()
        while True:
            started = loop.time()
            try:
                await self._watch(await self._watchable_scopes({}))
            except (ApiError, kopf_watch.Broken) as error:
                pause = 1.0 if loop.time() - started > _LONGEST_PAUSE else min(pause * 1.5 + 1, _LONGEST_PAUSE)
                log.warning("The watches broke off, and start again in %.0fs: %s", pause, error)
                await asyncio.sleep(pause)

    async def _watch(self, scopes: Scopes) -> None:
        """Watches each kind in its namespaces. Returns when the kinds or namespaces that can be watched change."""
        watches = self._controller.watches
        handler = functools.partial(self._enqueue, {id(watches[kind]): kind for kind in scopes})
        # kopf watches all its kinds in all its namespaces, so there is one for each set of namespaces.
        groups: defaultdict[tuple[str, ...], list[Watch]] = defaultdict(list)
        for kind, namespaces in scopes.items():
            groups[namespaces].append(watches[kind])
        running = [
            asyncio.create_task(kopf_watch.follow(self._client.credentials, group, list(filter(None, names)), handler))
            for names, group in groups.items()
        ]
        running.append(asyncio.create_task(self._until_changed(scopes)))
        try:
            ended, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            await aio.cancel(*running)

    async def _until_changed(self, scopes: Scopes) -> None:
        while True:
            await asyncio.sleep(_PERIOD_WHILE_INCOMPLETE if self._incomplete else _DISCOVERY_PERIOD)
            with contextlib.suppress(ApiError):
                if await self._watchable_scopes(scopes) != scopes:
                    return

    async def _watchable_scopes(self, watched: Scopes) -> Scopes:
        """Where each kind can be watched now. A kind that fails in one namespace is left out only there."""
        served, scopes = await self._served(), {}
        self._controller.watches |= served
        errors: list[ApiError] = []
        for kind in served:
            wanted = self._namespaces if kind.namespaced and self._namespaces else [""]
            usable = []
            for namespace in wanted:
                is_watched = namespace in watched.get(kind, ())
                try:
                    await self._check_access(kind, namespace, is_watched)
                except ApiError as error:
                    if error.status in (0, 401):  # unreachable or unauthenticated, which concerns every kind
                        raise
                    if error.status != 403:
                        errors.append(error)
                    if error.status == 403 or not is_watched:  # one failed request does not end a working watch
                        where = namespace or "any namespace"
                        self._warn(
                            f"{kind.name} is not operated in {where}, since the operator cannot list and watch it. "
                            f"Check its RBAC: {error}"
                        )
                        continue
                usable.append(namespace)
            if usable:
                scopes[kind] = tuple(usable)
        self._incomplete = bool(errors) or len(scopes) < len(self._watches)
        return scopes

    async def _check_access(self, kind: Kind, namespace: str, is_watched: bool) -> None:
        since = await self._client.current_version(kind.path(namespace))
        if not is_watched:
            await self._client.try_watching(kind.path(namespace), since)

    async def _served(self) -> dict[Kind, Watch]:
        """The watches whose kinds the API server serves now."""
        versions = {(watch.group, watch.version) for watch in self._watches}
        failed: dict[tuple[str, str], ApiError] = {}
        for version in versions:
            try:
                await self._client.discover(*version)
            except ApiError as error:  # as when the server of an aggregated API is down
                failed[version] = error
        if failed and len(failed) == len(versions):
            raise failed.popitem()[1]
        served = {}
        for watch in self._watches:
            if problem := failed.get((watch.group, watch.version)):
                self._warn(f"{watch.kind} is not operated until its API group answers: {problem}")
                continue
            kind = await self._client.find_kind(watch.group, watch.version, watch.kind)
            if not kind or kind.name != watch.kind:
                self._warn(f"The cluster does not know {watch.kind} yet: check the spelling, or run `rolecall install`")
                continue
            served[kind] = watch
            if watch.manage_status and not kind.has_status and watch.group:
                self._warn(f"{watch.kind} will have no status: add `subresources: {{status: {{}}}}` to its CRD")
        return served

    def _enqueue(self, kinds: dict[int, Kind], watch: Watch, resource: Object, deleted: bool) -> None:
        key = Key(kinds[id(watch)], resource["metadata"].get("namespace", ""), resource["metadata"]["name"])
        if trigger := self._accepts(key) and self._predicates.evaluate(watch, key, resource, deleted):
            if watch.profile.cancels_run_on_deletion and trigger[1] in (predicates.DELETION, predicates.REPLACEMENT):
                self._controller.cancel_run(key)
            self._controller.enqueue(key, *trigger)

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning(text)
