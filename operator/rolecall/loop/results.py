"""What the log and the metrics say about a run that has ended."""

import logging

from rolecall.kube.client import ApiError
from rolecall.kube.objects import Key
from rolecall.loop import reconciler
from rolecall.status import conditions
from rolecall.telemetry import metrics

log = logging.getLogger(__name__)

Result = reconciler.Ran | reconciler.Skipped | Exception


def has_failed(result: Result) -> bool:
    return isinstance(result, Exception) or (isinstance(result, reconciler.Ran) and bool(result.outcome.failure))


def is_over(result: Result) -> bool:
    """The resource is gone, or is no longer ours."""
    if isinstance(result, reconciler.Ran):
        return result.finalized
    return isinstance(result, reconciler.Skipped) and result is not reconciler.ON_HOLD


def record(key: Key, result: Result, cause: str, seconds: float) -> None:
    _keep_gauges(key, result)
    if isinstance(result, reconciler.Skipped):
        log.log(logging.DEBUG if result is reconciler.GONE else logging.INFO, "%s: not run, as %s", key, result.why)
        return
    if isinstance(result, Exception):
        label = "error"
        log.error("%s: %s", key, result, exc_info=None if isinstance(result, ApiError) else result)
    else:
        outcome, verdict = result.outcome, result.verdict
        label = conditions.label(outcome, verdict)
        for task in outcome.changed:
            log.info("%s: changed: %s", key, task)
        level = logging.WARNING if outcome.failure or verdict.stalled else logging.INFO
        log.log(level, "%s: %s: %s [%s, %.1fs, for %s]", key, verdict.reason, verdict.message, label, seconds, cause)
    metrics.RUNS.labels(key.kind.name, label).inc()
    metrics.RUN_SECONDS.labels(key.kind.name).observe(seconds)


def _keep_gauges(key: Key, result: Result) -> None:
    """A role's stay while its runs fail, stall or are paused, so that an age goes on growing."""
    gauges = metrics.OF_RESOURCES.by_resource
    if is_over(result):
        gauges.pop(key, None)
    elif isinstance(result, reconciler.Ran):
        earlier = gauges.get(key, {}) if result.outcome.failure or result.verdict.stalled else {}
        states = {"ready": result.verdict.ready, "stalled": result.verdict.stalled}
        own = {
            f"rolecall_resource_{name}": {"help": f"1 if the last run found it {name}.", "value": holds, "since": None}
            for name, holds in states.items()
        }
        gauges[key] = {**earlier, **result.outcome.report.metrics, **own}
