"""One run of a watch's content for one resource, from its variables to its outcome."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall import metrics, outcome, variables, writes
from rolecall.engine.job import Event, Fallback, Job
from rolecall.engine.runner import Engine
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Object
from rolecall.ownership import Owner
from rolecall.proxy.server import Proxy
from rolecall.proxy.session import Session
from rolecall.waking.waker import Waker
from rolecall.watches.schema import Watch

log = logging.getLogger(__name__)

_AS_LENIENT_AS_2_18 = {"ANSIBLE_ALLOW_BROKEN_CONDITIONALS": "true"}


@dataclass(frozen=True)
class Runs:
    client: Client
    engine: Engine
    proxy: Proxy
    waker: Waker
    roots: Sequence[Path]
    _told: set[tuple[str, str]] = field(default_factory=set)

    async def run(self, watch: Watch, key: Key, resource: Object) -> outcome.Outcome:
        owner = Owner(key, resource["metadata"]["uid"], watch.native)
        loop = asyncio.get_running_loop()
        reader = outcome.Reader(self.roots)
        notices: asyncio.Queue[outcome.Notice | None] = asyncio.Queue()

        def on_event(event: Event) -> None:
            for notice in reader.read(event):
                loop.call_soon_threadsafe(notices.put_nowait, notice)

        async def post_notices() -> None:  # at once, so that a run that is killed later has still told what it did
            while notice := await notices.get():
                await writes.post_event(self.client, key, owner.uid, notice)

        poster = asyncio.create_task(post_notices())
        try:
            with (
                self.waker.attending(watch, owner) as attention,
                self.proxy.admitting(Session(self.client, owner, attention)) as kubeconfig,
            ):
                ending = await self.engine.run(job_for(watch, resource, kubeconfig), on_event)
            notices.put_nowait(None)
            await poster
        finally:
            poster.cancel()
        self._tell_of(ending.fallbacks, key)
        return reader.outcome(ending, watch.deadline)

    def _tell_of(self, fallbacks: Sequence[Fallback], key: Key) -> None:
        for fallback in fallbacks:
            metrics.FALLBACKS.labels(key.kind.name, fallback.reason).inc()
            if (fallback.place, fallback.detail) not in self._told:
                self._told.add((fallback.place, fallback.detail))
                what = (
                    f"Task '{fallback.task}' ({outcome.relative(fallback.place, self.roots)})"
                    if fallback.task
                    else "The whole run"
                )
                level = logging.INFO if fallback.task else logging.WARNING
                log.log(level, "%s: %s is left to stock Ansible, as %s. This is said once.", key, what, fallback.detail)


def environment_for(watch: Watch) -> dict[str, str]:
    return {} if watch.native else _AS_LENIENT_AS_2_18


def job_for(watch: Watch, resource: Object, kubeconfig: Object) -> Job:
    finalizer = watch.finalizer if resource["metadata"].get("deletionTimestamp") else None
    content = finalizer if finalizer and (finalizer.playbook or finalizer.role) else watch
    from_resource = variables.from_resource(watch, resource)
    from_watch = watch.vars | (finalizer.vars if finalizer else {})
    return Job(
        playbook=content.playbook,
        role=content.role,
        gather_facts=not watch.native,
        text_vars=from_resource if watch.mark_unsafe else {},
        template_vars=from_watch if watch.mark_unsafe else from_resource | from_watch,
        kubeconfig=kubeconfig,
        environment=environment_for(watch),
        fast_modules=watch.fast_modules,
        deadline=watch.deadline,
    )
