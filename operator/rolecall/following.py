"""Keeps the watched kinds followed as CRDs and the API server come and go, and queues what asks for a run."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Sequence

from rolecall import tasks, triggers, watching
from rolecall.controller import Controller
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.watches.schema import Watch

log = logging.getLogger(__name__)

_LOOK_EVERY, _WHILE_INCOMPLETE, _LONGEST_PAUSE = 30.0, 3.0, 15.0


class Follower:
    def __init__(self, client: Client, controller: Controller, watches: Sequence[Watch], namespaces: Sequence[str]):
        self._client, self._controller, self._watches, self._namespaces = client, controller, watches, namespaces
        self._history = triggers.Triggers()
        self._said: set[str] = set()

    async def run(self) -> None:
        """Each new start lists every resource, and only what has changed meanwhile causes a run."""
        pause, loop = 0.0, asyncio.get_running_loop()
        while True:
            started = loop.time()
            try:
                await self._follow(*await self._within_reach())
            except (ApiError, watching.Broken) as error:
                pause = 1.0 if loop.time() - started > _LONGEST_PAUSE else min(pause * 1.5 + 1, _LONGEST_PAUSE)
                log.warning("The watches broke off, and start again in %.0fs: %s", pause, error)
                await asyncio.sleep(pause)

    async def _follow(self, served: dict[Kind, Watch], namespaces: list[str]) -> None:
        """Until more or less is within reach."""
        self._controller.watches |= served
        kinds = {id(watch): kind for kind, watch in served.items()}
        handler = functools.partial(self._enqueue, kinds)
        following = watching.follow(self._client.credentials, served.values(), namespaces, handler)
        task = asyncio.create_task(following)
        try:
            period = _LOOK_EVERY if len(served) == len(self._watches) else _WHILE_INCOMPLETE
            while not (await asyncio.wait([task], timeout=period))[0]:
                with contextlib.suppress(ApiError):
                    if await self._within_reach() != (served, namespaces):
                        return
            task.result()
        finally:
            await tasks.cancel(task)

    async def _within_reach(self) -> tuple[dict[Kind, Watch], list[str]]:
        """A namespace that is deleted takes our rights in it along, and that must not stop the work in the others."""
        served, scopes = await self._served(), self._namespaces or [""]
        allowed = {(kind, scope) for kind in served for scope in scopes if await self._may_list(kind, scope)}
        served = {kind: watch for kind, watch in served.items() if any((kind, scope) in allowed for scope in scopes)}
        usable = [scope for scope in scopes if all((kind, scope) in allowed for kind in served)]
        return served if usable else {}, list(filter(None, usable))

    async def _may_list(self, kind: Kind, namespace: str) -> bool:
        try:
            await self._client.current_version(kind.path(namespace if kind.namespaced else ""))
        except ApiError as error:
            if error.status != 403:
                raise
            self._warn(f"{kind.name} is not operated in {namespace or 'any namespace'} until it may be listed: {error}")
            return False
        return True

    async def _served(self) -> dict[Kind, Watch]:
        for group, version in {(watch.group, watch.version) for watch in self._watches}:
            await self._client.discover(group, version)
        served = {}
        for watch in self._watches:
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
        if trigger := self._history.judge(watch, key, resource, deleted, self._controller.has_canaries):
            if watch.native and trigger[1] in (triggers.DELETION, triggers.REPLACEMENT):
                self._controller.abandon(key)
            self._controller.ask(key, *trigger)

    def _warn(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            log.warning(text)
