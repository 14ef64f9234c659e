"""One run of a watch's content for one resource, from its variables to its outcome."""

import asyncio
import contextlib
import dataclasses
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine import workspace
from rolecall.engine.job import Event, Fallback, Job
from rolecall.engine.runner import Engine
from rolecall.kube import field_paths
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Object
from rolecall.loop.dependents.router import Attention, Waker
from rolecall.overlay.manager import Keeper
from rolecall.overlay.revision import Edition
from rolecall.proxy.conflict_guard import Referee
from rolecall.proxy.dry_run import Rehearsal
from rolecall.proxy.flapping import Fights
from rolecall.proxy.ownership import Owner
from rolecall.proxy.recording import CallsFile, Recorder
from rolecall.proxy.server import Proxy
from rolecall.proxy.session import Session
from rolecall.proxy.status_masks import StatusMasks
from rolecall.run import extravars, hooks, outcome, task_results
from rolecall.run.redaction import Secrets
from rolecall.sdk import settings, transcript
from rolecall.status import run_log, saved_status, writer
from rolecall.telemetry import logs, metrics
from rolecall.util import aio

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    verbosity: int = 0
    arguments: Sequence[str] = ()
    inject_owners: bool = True
    shard_labels: Sequence[str] = ()  # the labels by which this operator chooses its resources
    log_events: str = "nothing"  # or tasks, or everything
    keep_output: bool = False
    calls_file: CallsFile | None = None


@dataclass(frozen=True)
class Runs:
    client: Client
    engine: Engine
    proxy: Proxy
    waker: Waker
    keeper: Keeper
    options: RunOptions
    has_turn: Callable[[Key], bool]
    fights: Fights = field(default_factory=Fights)
    _told: set[tuple[str, str]] = field(default_factory=set)

    async def run(self, watch: Watch, key: Key, resource: Object, entry: run_log.Entry) -> outcome.Outcome:
        with self.keeper.edition(watch, resource) as edition:
            entry.run |= {"revision": edition.revision} if edition.revision else {}
            result = await self._run(edition, key, resource, entry)
        return dataclasses.replace(result, revision=edition.revision, roles_current=edition.condition)

    async def rehearse(self, watch: Watch, key: Key, resource: Object, rehearsal: Rehearsal) -> outcome.Outcome:
        """In check mode, and with nothing written."""
        with contextlib.suppress(ApiError, saved_status.Unusable):  # whoever plans may not read Secrets
            resource = (await saved_status.read(self.client, watch, key, resource)).put_into(resource)
        with self.keeper.edition(watch, resource) as edition:
            reader = outcome.Reader([edition.project, edition.collection])
            quiet = watch.model_copy(update={"watch_dependent_resources": False})
            with self.waker.attending(quiet, self._owner(watch, key, resource)) as attention:
                session = self._session(watch, resource, attention, rehearsal.secrets)
                session.rehearsal = rehearsal
                with self.proxy.admitting(session) as kubeconfig:
                    job = self._job(edition, session, resource, kubeconfig)
                    job = dataclasses.replace(job, arguments=[*job.arguments, "--check", "-v"])
                    ending = await self.engine.run(job, reader.read)
        result = dataclasses.replace(reader.outcome(ending, watch.deadline), conflicts=session.referee.conflicts)
        return dataclasses.replace(result.masked(rehearsal.secrets), revision=edition.revision)

    def forget(self, watch: Watch, key: Key) -> None:
        """Removes the files that the runs of a deleted resource have left."""
        if not watch.native:
            self.engine.forget(runner_folder(watch, key.namespace, key.name))
        if self.options.keep_output:
            transcript.forget(key)

    async def _run(self, edition: Edition, key: Key, resource: Object, entry: run_log.Entry) -> outcome.Outcome:
        watch, options, loop = edition.watch, self.options, asyncio.get_running_loop()
        roots = edition.project, edition.collection
        reader, secrets = outcome.Reader(roots), Secrets(resource)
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
                    await writer.post_event(self.client, key, entry.uid, notice)

        def so_far() -> list[task_results.Step]:  # with no messages, which may hold a password that is in no Secret yet
            return [step._replace(name=secrets.mask(step.name), message="") for step in reader.steps.so_far()]

        teller = asyncio.create_task(aio.supervised(f"{key}: posting Events", tell))
        progress = asyncio.create_task(aio.supervised(f"{key}: showing progress", lambda: entry.show_progress(so_far)))
        try:
            with self.waker.attending(watch, self._owner(watch, key, resource)) as attention:
                session = self._session(watch, resource, attention, secrets)
                with self.proxy.admitting(session) as kubeconfig:
                    ending = await self.engine.run(self._job(edition, session, resource, kubeconfig), on_event)
            news.put_nowait(None)
            await teller
        finally:
            await aio.cancel(teller, progress)
        self._tell_of(ending.fallbacks, key, secrets, roots)
        # Only now, since a role may print a password before it makes the Secret.
        if printed and (everything or options.log_events == "tasks") and (text := printed.text(not everything)):
            log.info("%s: output:\n%s", key, secrets.mask(text))
        if printed and options.keep_output:
            transcript.keep(key, logs.run_id(), secrets.mask(printed.text()), settings.kept_runs(watch, resource))
        for place, seconds in reader.timings:
            metrics.TASK_SECONDS.labels(key.kind.name, place).observe(seconds)
        result = reader.outcome(ending, watch.deadline)
        result = dataclasses.replace(result, conflicts=session.referee.conflicts, wrote=session.wrote)
        if not result.failure:
            session.referee.run_succeeded()
        # In a thread, since a tenant chooses how many Secrets there are, and the Lease is renewed on this loop.
        return await asyncio.to_thread(result.masked, secrets, watch.unmasked_status)

    def _owner(self, watch: Watch, key: Key, resource: Object) -> Owner:
        metadata, options = resource["metadata"], self.options
        labels = {name: value for name, value in (metadata.get("labels") or {}).items() if name in options.shard_labels}
        return Owner(
            key,
            metadata["uid"],
            watch.native,
            options.inject_owners,
            watch.confined,
            labels,
            "deletionTimestamp" in metadata,
            watch.overwrite_existing,
        )

    def _session(self, watch: Watch, resource: Object, attention: Attention, secrets: Secrets) -> Session:
        owner = attention.interests.owner
        record = self.fights.record(owner.key, resource) if watch.stop_fights else None
        left = [] if resource["metadata"].get("deletionTimestamp") else field_paths.left_by(resource)
        referee = Referee(owner, self.fights, record, [*watch.leave_fields, *left])
        recorder = Recorder(self.options.calls_file, owner.key) if self.options.calls_file else None
        if recorder:
            recorder.note_the_loops(watch)
        client = self.client.acting_as(account) if (account := watch.account_of(resource)) else self.client
        return Session(
            client,
            owner,
            attention,
            secrets,
            referee,
            watch.writes,
            StatusMasks.of(watch, resource),
            recorder=recorder,
            intake=self.engine.new_intake(),
        )

    def _job(self, edition: Edition, session: Session, resource: Object, kubeconfig: Object) -> Job:
        key = session.owner.key
        job = job_for(edition.watch, resource, kubeconfig, self.options, self.has_turn(key), edition.project)
        return dataclasses.replace(job, environment={**job.environment, **edition.environment}, intake=session.intake)

    def _tell_of(self, fallbacks: Sequence[Fallback], key: Key, secrets: Secrets, roots: tuple[Path, ...]) -> None:
        for fallback in fallbacks:
            metrics.FALLBACKS.labels(key.kind.name, fallback.reason).inc()
            if (fallback.place, fallback.detail) not in self._told:
                self._told.add((fallback.place, fallback.detail))
                what = (
                    f"Task '{secrets.mask(fallback.task)}' ({task_results.relative(fallback.place, roots)})"
                    if fallback.task
                    else "The whole run"
                )
                level = logging.INFO if fallback.task else logging.WARNING
                log.log(level, "%s: %s is left to stock Ansible, as %s. This is said once.", key, what, fallback.detail)


def environment_for(watch: Watch) -> dict[str, str]:
    return {} if watch.native else workspace.sdk_environment()


def runner_folder(watch: Watch, namespace: str, name: str) -> Path:
    return Path(watch.group, watch.version, watch.kind, namespace, name)


def job_for(
    watch: Watch,
    resource: Object,
    kubeconfig: Object,
    options: RunOptions | None = None,
    turn: bool = True,
    project: Path | None = None,
) -> Job:
    options = options or RunOptions()
    metadata = resource["metadata"]
    finalizer = watch.finalizer if metadata.get("deletionTimestamp") else None
    content = finalizer if finalizer and (finalizer.playbook or finalizer.role) else watch
    # After the resource's, since whoever could name a hook could run any file.
    from_loop = {"rolecall_turn": turn, "rolecall_hooks": hooks.of(watch, project) if project else {}}
    from_loop["rolecall_sets_owners"] = options.inject_owners
    if watch.chart:
        from_loop["rolecall_chart"] = {"path": watch.chart, "overrides": watch.override_values}
    from_resource = extravars.from_resource(watch, resource) | from_loop
    from_watch = watch.vars | (finalizer.vars if finalizer else {})
    verbosity = settings.verbosity(watch, resource, options.verbosity)
    return Job(
        playbook=content.playbook,
        role=content.role,
        gather_facts=not watch.native,
        text_vars=from_resource if watch.mark_unsafe else {},
        wholly_unsafe=from_resource.keys() - {"ansible_operator_meta"}
        if "mark_unsafe" in watch.model_fields_set
        else (),
        template_vars=from_watch if watch.mark_unsafe else from_resource | from_watch,
        kubeconfig=kubeconfig,
        environment=environment_for(watch),
        core=watch.core,
        runner_folder=None if watch.native else runner_folder(watch, metadata.get("namespace", ""), metadata["name"]),
        fast_modules=watch.fast_modules,
        deadline=watch.deadline,
        arguments=[*["-v"] * verbosity, *options.arguments],
    )
