"""Runs a resource's role once: opens a session on the API proxy, runs the engine, and reads the outcome."""

import asyncio
import contextlib
import dataclasses
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine.job import Event, Fallback, Job
from rolecall.engine.runner import Engine
from rolecall.kube import field_paths
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Object
from rolecall.loop import inherited_metadata
from rolecall.loop.dependents.router import Router, RunTracker
from rolecall.loop.options import RunOptions
from rolecall.overlay.manager import OverlayManager
from rolecall.overlay.revision import ActiveRevision
from rolecall.proxy.conflict_guard import ConflictGuard
from rolecall.proxy.dry_run import DryRun
from rolecall.proxy.flapping import FlapDetector
from rolecall.proxy.labelling.stamping import Stamp
from rolecall.proxy.ownership import Owner
from rolecall.proxy.recording import Recorder
from rolecall.proxy.server import Proxy
from rolecall.proxy.session import Session
from rolecall.proxy.status_masks import StatusMasks
from rolecall.run import task_results
from rolecall.run.checks import LeftChecks
from rolecall.run.cluster_facts import ClusterFacts
from rolecall.run.events import RESULTS_READ, EventReader
from rolecall.run.job import job_for, runner_folder
from rolecall.run.outcome import KubeEvent, Outcome
from rolecall.run.redaction import Secrets
from rolecall.sdk import settings, transcript
from rolecall.status import run_log, saved_status, writer
from rolecall.telemetry import logs, metrics
from rolecall.util import aio

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Executor:
    client: Client
    engine: Engine
    proxy: Proxy
    dependents: Router
    overlay: OverlayManager
    options: RunOptions
    has_turn: Callable[[Key], bool]
    cluster: ClusterFacts
    _flapping: FlapDetector = field(default_factory=FlapDetector)
    _logged_fallbacks: set[tuple[str, str]] = field(default_factory=set)

    async def run(self, watch: Watch, key: Key, resource: Object, entry: run_log.Entry, stamp: Stamp) -> Outcome:
        """The outcome has the values of Secrets masked."""
        with self.overlay.revision_for(watch, resource) as active:
            entry.run |= {"revision": active.revision} if active.revision else {}
            if not watch.profile.sdk_run_environment and (settings_used := await self.cluster.settings()):
                entry.run |= {"cluster": settings_used}  # for a plan by someone who may not read our Lease
            outcome = await self._run(active, key, resource, entry, stamp)
        return dataclasses.replace(outcome, revision=active.revision, roles_current=active.condition)

    async def dry_run(self, watch: Watch, key: Key, resource: Object, dry_run: DryRun) -> Outcome:
        """For `rolecall plan`: runs in check mode, and the proxy makes every write a dry run."""
        with contextlib.suppress(ApiError, saved_status.Unusable):  # the person who plans may not read Secrets
            resource = (await saved_status.read(self.client, watch, key, resource)).put_into(resource)
        stamp = await inherited_metadata.stamp_for(self.client, watch, key, resource)
        with self.overlay.revision_for(watch, resource) as active:
            reader = EventReader([active.project, active.collection], keeps_printed=True)
            no_dependents = watch.model_copy(update={"watch_dependent_resources": False})
            owner = dataclasses.replace(self._owner(watch, key, resource), blocks_deletion=False)  # a person may not
            with self.dependents.tracking(no_dependents, owner) as tracker:
                session = self._session(watch, resource, tracker, dry_run.secrets, stamp)
                session.dry_run = dry_run
                with self.proxy.admitting(session) as kubeconfig:
                    job = await self._job(active, session, resource, kubeconfig)
                    job = dataclasses.replace(job, arguments=[*job.arguments, "--check", "-v"])
                    exit_status = await self.engine.run(job, reader.read)
                refusal = await inherited_metadata.update_objects(session, watch)
        outcome = reader.outcome(exit_status, watch.deadline)
        outcome = dataclasses.replace(outcome, failure=outcome.failure or refusal)
        outcome = dataclasses.replace(outcome, conflicts=session.conflict_guard.conflicts, revision=active.revision)
        return outcome.masked(dry_run.secrets)

    def forget(self, watch: Watch, key: Key) -> None:
        """Drops the state and the files that the runs of a deleted resource have left."""
        self._flapping.forget(key)
        if folder := runner_folder(watch, key.namespace, key.name):
            self.engine.remove_runner_folder(folder)
        if self.options.keep_output:
            transcript.forget(key)

    async def _run(
        self, active: ActiveRevision, key: Key, resource: Object, entry: run_log.Entry, stamp: Stamp
    ) -> Outcome:
        watch, options, loop = active.watch, self.options, asyncio.get_running_loop()
        roots = active.project, active.collection
        reader, secrets = EventReader(roots), Secrets(resource)
        logs_all = options.log_events == "everything" or settings.wants_output(watch, resource)
        logs_output = logs_all or options.log_events == "tasks"
        output = transcript.Transcript() if logs_output or options.keep_output else None
        pending: asyncio.Queue[KubeEvent | str | None] = asyncio.Queue()  # Events to post, task names to log, the end

        def on_event(event: Event) -> None:
            """Runs on the engine's thread."""
            for kube_event in reader.read(event):
                loop.call_soon_threadsafe(pending.put_nowait, kube_event)
            if output:
                output.add(event)
                if event.get("event") == "playbook_on_task_start" and options.log_events != "nothing":
                    loop.call_soon_threadsafe(pending.put_nowait, event["event_data"]["task"])

        async def forward() -> None:
            """Posts Events during the run, so that a run that is killed has still announced what it did."""
            while (item := await pending.get()) is not None:
                if isinstance(item, str):
                    log.info("%s: task: %s", key, secrets.mask(item))
                else:
                    masked = dataclasses.replace(item, message=await asyncio.to_thread(secrets.mask, item.message))
                    await writer.post_event(self.client, key, entry.uid, masked)

        def tasks_so_far() -> list[task_results.TaskResult]:
            """Without their messages, which may hold a password that is in no Secret yet, and so cannot be masked."""
            return [task._replace(name=secrets.mask(task.name), message="") for task in reader.tasks.so_far()]

        forwarding = asyncio.create_task(aio.supervised(f"{key}: posting Events", forward))
        progress = asyncio.create_task(
            aio.supervised(f"{key}: showing progress", lambda: entry.show_progress(tasks_so_far))
        )
        try:
            with self.dependents.tracking(watch, self._owner(watch, key, resource)) as tracker:
                session = self._session(watch, resource, tracker, secrets, stamp)
                with self.proxy.admitting(session) as kubeconfig:
                    job = await self._job(active, session, resource, kubeconfig)
                    job = job if output else dataclasses.replace(job, only_results_of=RESULTS_READ)
                    exit_status = await self.engine.run(job, on_event)
                refusal = await inherited_metadata.update_objects(session, watch)
            if warning := inherited_metadata.overridden_warning(session, resource):
                pending.put_nowait(warning)
            pending.put_nowait(None)
            await forwarding
        finally:
            await aio.cancel(forwarding, progress)
        self._log_fallbacks(exit_status.fallbacks, key, secrets, roots)
        # The output is logged only now, since a role may print a password before it creates the Secret.
        if output and logs_output and (text := output.text(only_notable=not logs_all)):
            log.info("%s: output:\n%s", key, secrets.mask(text))
        if output and options.keep_output:
            transcript.keep(key, logs.run_id(), secrets.mask(output.text()), settings.kept_runs(watch, resource))
        for place, seconds in reader.timings:
            metrics.TASK_SECONDS.labels(key.kind.name, place).observe(seconds)
        outcome = reader.outcome(exit_status, watch.deadline)
        outcome = dataclasses.replace(outcome, conflicts=session.conflict_guard.conflicts, wrote=session.wrote)
        outcome = dataclasses.replace(outcome, failure=outcome.failure or refusal)
        if not outcome.failure:
            session.conflict_guard.run_succeeded()
        if session.checks:
            checks, is_all_watched = list(session.checks.values()), tracker.is_all_watched
            left = LeftChecks(
                checks, job.core, job.environment, session.client, entry.uid, secrets.mask, is_all_watched
            )
            outcome = dataclasses.replace(outcome, checks=left)
        # In a thread: masking many Secrets is slow, and the leader's Lease is renewed on this event loop.
        return await asyncio.to_thread(outcome.masked, secrets, watch.unmasked_status)

    def _owner(self, watch: Watch, key: Key, resource: Object) -> Owner:
        metadata, options = resource["metadata"], self.options
        labels = {name: value for name, value in (metadata.get("labels") or {}).items() if name in options.shard_labels}
        return Owner(
            key,
            metadata["uid"],
            watch.profile,
            sets_references=options.inject_owners,
            confined=watch.confined,
            shard_labels=labels,
            is_being_deleted="deletionTimestamp" in metadata,
            overwrites=watch.overwrite_existing,
            blocks_deletion=not watch.service_account_field,
        )

    def _session(self, watch: Watch, resource: Object, tracker: RunTracker, secrets: Secrets, stamp: Stamp) -> Session:
        owner = tracker.dependencies.owner
        history = self._flapping.history_for(owner.key, resource) if watch.stop_fights else None
        ignored = [] if resource["metadata"].get("deletionTimestamp") else field_paths.ignored_fields(resource)
        conflict_guard = ConflictGuard(owner, self._flapping, history, [*watch.leave_fields, *ignored])
        recorder = Recorder(self.options.calls_file, owner.key) if self.options.calls_file else None
        if recorder:
            recorder.record_loop_calls(watch)
        client = self.client.acting_as(account) if (account := watch.service_account_of(resource)) else self.client
        return Session(
            client,
            owner,
            tracker,
            secrets,
            conflict_guard,
            watch.writes,
            StatusMasks.of(watch, resource),
            stamp,
            recorder=recorder,
            data_usage=self.engine.new_data_usage(),
        )

    async def _job(self, active: ActiveRevision, session: Session, resource: Object, kubeconfig: Object) -> Job:
        is_native = not active.watch.profile.sdk_run_environment
        job = job_for(
            active.watch,
            inherited_metadata.hidden_from_role(active.watch, resource),
            kubeconfig,
            project=active.project,
            has_turn=self.has_turn(session.owner.key),
            unapplied_edits=active.unapplied_edits,
            cluster=await self.cluster.of(session.owner.key.namespace) if is_native else None,
            sets_owners=self.options.inject_owners,
            verbosity=self.options.verbosity,
            arguments=self.options.arguments,
        )
        return dataclasses.replace(
            job, environment={**job.environment, **active.environment}, data_usage=session.data_usage
        )

    def _log_fallbacks(
        self, fallbacks: Sequence[Fallback], key: Key, secrets: Secrets, roots: tuple[Path, ...]
    ) -> None:
        """Counts each task or run that the warm engine left to stock Ansible, and logs each reason once."""
        for fallback in fallbacks:
            metrics.FALLBACKS.labels(key.kind.name, fallback.reason).inc()
            if (fallback.place, fallback.detail) not in self._logged_fallbacks:
                self._logged_fallbacks.add((fallback.place, fallback.detail))
                what = (
                    f"Task '{secrets.mask(fallback.task)}' ({task_results.relative(fallback.place, roots)})"
                    if fallback.task
                    else "The whole run"
                )
                level = logging.INFO if fallback.task else logging.WARNING
                text = "%s: %s is left to stock Ansible, as %s. It works, but is slower. (Logged once.)"
                log.log(level, text, key, what, fallback.detail)
