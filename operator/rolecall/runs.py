"""One run of a watch's content for one resource, from its variables to its outcome."""

import asyncio
import dataclasses
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall import logs, metrics, outcome, tasks, variables, writes
from rolecall.engine import workspace
from rolecall.engine.job import Event, Fallback, Job
from rolecall.engine.runner import Engine
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Object
from rolecall.masking import Secrets
from rolecall.ownership import Owner
from rolecall.proxy.server import Proxy
from rolecall.proxy.session import Session
from rolecall.sdk import settings, transcript
from rolecall.waking.waker import Waker
from rolecall.watches.schema import Watch

log = logging.getLogger(__name__)

_AS_LENIENT_AS_2_18 = {"ANSIBLE_ALLOW_BROKEN_CONDITIONALS": "true", "ANSIBLE_ALLOW_EMBEDDED_TEMPLATES": "true"}


@dataclass(frozen=True)
class RunOptions:
    verbosity: int = 0
    arguments: Sequence[str] = ()
    inject_owners: bool = True
    shard_labels: Sequence[str] = ()  # the labels by which this operator chooses its resources
    log_events: str = "nothing"  # or tasks, or everything
    keep_output: bool = False


@dataclass(frozen=True)
class Runs:
    client: Client
    engine: Engine
    proxy: Proxy
    waker: Waker
    roots: Sequence[Path]
    options: RunOptions
    has_turn: Callable[[Key], bool]
    _told: set[tuple[str, str]] = field(default_factory=set)

    async def run(self, watch: Watch, key: Key, resource: Object) -> outcome.Outcome:
        metadata, options = resource["metadata"], self.options
        labels = {name: value for name, value in (metadata.get("labels") or {}).items() if name in options.shard_labels}
        owner = Owner(key, metadata["uid"], watch.native, options.inject_owners, watch.confined, labels)
        loop = asyncio.get_running_loop()
        reader, secrets = outcome.Reader(self.roots), Secrets(resource)
        everything = options.log_events == "everything" or settings.wants_output(watch, resource)
        printed = (
            transcript.Transcript() if everything or options.keep_output or options.log_events == "tasks" else None
        )
        news: asyncio.Queue[outcome.Notice | str | None] = asyncio.Queue()

        def on_event(event: Event) -> None:
            for notice in reader.read(event):
                loop.call_soon_threadsafe(news.put_nowait, notice)
            if printed:
                printed.add(event)
                if event.get("event") == "playbook_on_task_start" and options.log_events != "nothing":
                    loop.call_soon_threadsafe(news.put_nowait, event["event_data"]["task"])

        async def tell() -> None:  # at once, so that a run that is killed later has still told what it did
            while (item := await news.get()) is not None:
                if isinstance(item, str):
                    log.info("%s: task: %s", key, secrets.mask(item))
                else:
                    notice = dataclasses.replace(item, message=await asyncio.to_thread(secrets.mask, item.message))
                    await writes.post_event(self.client, key, owner.uid, notice)

        teller = asyncio.create_task(tell())
        try:
            with (
                self.waker.attending(watch, owner) as attention,
                self.proxy.admitting(Session(self.client, owner, attention, secrets)) as kubeconfig,
            ):
                job = job_for(watch, resource, kubeconfig, options, self.has_turn(key))
                ending = await self.engine.run(job, on_event)
            news.put_nowait(None)
            await teller
        finally:
            await tasks.cancel(teller)
        self._tell_of(ending.fallbacks, key, secrets)
        # Only now, since a role may print a password before it makes the Secret.
        if printed and (everything or options.log_events == "tasks") and (text := printed.text(not everything)):
            log.info("%s: output:\n%s", key, secrets.mask(text))
        if printed and options.keep_output:
            transcript.keep(key, logs.run_id(), secrets.mask(printed.text()), settings.kept_runs(watch, resource))
        for place, seconds in reader.timings:
            metrics.TASK_SECONDS.labels(key.kind.name, place).observe(seconds)
        # In a thread, since a tenant chooses how many Secrets there are, and the Lease is renewed on this loop.
        return await asyncio.to_thread(reader.outcome(ending, watch.deadline).masked, secrets)

    def _tell_of(self, fallbacks: Sequence[Fallback], key: Key, secrets: Secrets) -> None:
        for fallback in fallbacks:
            metrics.FALLBACKS.labels(key.kind.name, fallback.reason).inc()
            if (fallback.place, fallback.detail) not in self._told:
                self._told.add((fallback.place, fallback.detail))
                what = (
                    f"Task '{secrets.mask(fallback.task)}' ({outcome.relative(fallback.place, tuple(self.roots))})"
                    if fallback.task
                    else "The whole run"
                )
                level = logging.INFO if fallback.task else logging.WARNING
                log.log(level, "%s: %s is left to stock Ansible, as %s. This is said once.", key, what, fallback.detail)


def environment_for(watch: Watch) -> dict[str, str]:
    return {} if watch.native else _AS_LENIENT_AS_2_18 | workspace.sdk_environment()


def job_for(
    watch: Watch, resource: Object, kubeconfig: Object, options: RunOptions | None = None, turn: bool = True
) -> Job:
    options = options or RunOptions()
    finalizer = watch.finalizer if resource["metadata"].get("deletionTimestamp") else None
    content = finalizer if finalizer and (finalizer.playbook or finalizer.role) else watch
    from_resource = variables.from_resource(watch, resource) | {"rolecall_turn": turn}
    from_watch = watch.vars | (finalizer.vars if finalizer else {})
    verbosity = settings.verbosity(watch, resource, options.verbosity)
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
        arguments=[*["-v"] * verbosity, *options.arguments],
    )
