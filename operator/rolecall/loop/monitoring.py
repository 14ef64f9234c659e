"""The log lines and metrics about the controller and about each finished reconcile."""

import contextlib
import functools
import logging
from collections.abc import Collection, Iterable, Iterator

from rolecall.config.watch import Watch
from rolecall.kube.client import ApiError
from rolecall.kube.objects import Key, KindName
from rolecall.loop import results
from rolecall.loop.controller import Controller
from rolecall.loop.rollout_limiter import RolloutLimiter
from rolecall.sdk import controller_metrics
from rolecall.status import conditions
from rolecall.telemetry import metrics

log = logging.getLogger(__name__)


@contextlib.contextmanager
def gauges(
    controller: Controller, rollouts: RolloutLimiter, watches: Collection[Watch], workers: int
) -> Iterator[None]:
    """Serves the state of the controller as gauges while this replica leads."""
    metrics.QUEUE_DEPTH.set_function(lambda: len(controller.queue))
    metrics.BUSY_WORKERS.set_function(lambda: len(controller.active))
    metrics.TURNS.labels("rolling").set_function(lambda: len(rollouts.holders))
    metrics.TURNS.labels("waiting").set_function(lambda: len(rollouts.waiting))
    for name in (watch.full_name for watch in watches if watch.profile.sdk_metrics):
        active, waiting = (functools.partial(_count, name, keys) for keys in (controller.active, controller.queue))
        controller_metrics.register(name, controller.limits.get(name, workers), active, waiting)
    try:
        yield
    finally:
        metrics.RESOURCE_GAUGES.by_resource.clear()  # the next leader serves them
        metrics.QUEUE_DEPTH.set_function(lambda: 0)


def record(finished: results.Finished) -> None:
    key, result, seconds = finished.key, finished.result, finished.seconds
    _update_resource_gauges(key, result)
    if isinstance(result, results.Skipped):
        level = logging.DEBUG if result is results.SKIPPED_GONE else logging.INFO
        log.log(level, "%s: not run, as %s", key, result.why)
        return
    if isinstance(result, Exception):
        label = "error"
        log.error("%s: %s", key, result, exc_info=None if isinstance(result, ApiError) else result)
    else:
        outcome, verdict, cause = result.outcome, result.verdict, finished.cause
        label = conditions.label(outcome, verdict)
        for task in outcome.changed:
            log.info("%s: changed: %s", key, task)
        level = logging.WARNING if outcome.failure or verdict.stalled else logging.INFO
        log.log(level, "%s: %s: %s [%s, %.1fs, for %s]", key, verdict.reason, verdict.message, label, seconds, cause)
    metrics.RUNS.labels(key.kind.name, label).inc()
    metrics.RUN_SECONDS.labels(key.kind.name).observe(seconds)
    if finished.watch.profile.sdk_metrics:
        failed = results.has_failed(result)
        controller_metrics.record(key.kind.full_name, failed, finished.has_timer, finished.waited, seconds)


def _update_resource_gauges(key: Key, result: results.Result) -> None:
    """A role's gauges are kept while its runs fail, stall or are paused, so that the age of a backup keeps growing."""
    by_resource = metrics.RESOURCE_GAUGES.by_resource
    if results.is_last(result):
        by_resource.pop(key, None)
    elif isinstance(result, results.Ran):
        earlier = by_resource.get(key, {}) if result.outcome.failure or result.verdict.stalled else {}
        states = {"ready": result.verdict.ready, "stalled": result.verdict.stalled}
        own = {
            f"rolecall_resource_{name}": {"help": f"1 if the last run found it {name}.", "value": holds, "since": None}
            for name, holds in states.items()
        }
        by_resource[key] = {**earlier, **result.outcome.report.metrics, **own}


def _count(name: KindName, keys: Iterable[Key]) -> int:
    return sum(key.kind.full_name == name for key in keys)
