"""The metrics that dashboards and alerts for an Operator SDK operator read."""

import importlib.metadata
from collections.abc import Callable

from prometheus_client import Counter, Gauge, Histogram

from rolecall.kube.objects import KindName

_BUILD = Gauge("ansible_operator_build_info", "Always 1.", ["commit", "version"])
_RESULTS = Gauge("ansible_operator_reconcile_result", "Finished runs.", ["GVK", "result"])
_RUN_SECONDS = Histogram("ansible_operator_reconciles", "The seconds that a run took.", ["GVK"])
_TOTAL = Counter("controller_runtime_reconcile", "Finished runs.", ["controller", "result"])
_ERRORS = Counter("controller_runtime_reconcile_errors", "Failed runs.", ["controller"])
_SECONDS = Histogram("controller_runtime_reconcile_time_seconds", "The seconds that a run took.", ["controller"])
_ACTIVE = Gauge("controller_runtime_active_workers", "Runs under way.", ["controller"])
_LIMIT = Gauge("controller_runtime_max_concurrent_reconciles", "The most runs at once.", ["controller"])
_DEPTH = Gauge("workqueue_depth", "Resources that wait for a worker.", ["controller", "name"])
_ADDS = Counter("workqueue_adds", "Resources that were queued and have had their run.", ["controller", "name"])
_RETRIES = Counter("workqueue_retries", "Runs that asked for another.", ["controller", "name"])
_WAIT = Histogram("workqueue_queue_duration_seconds", "From a trigger to its run.", ["controller", "name"])
_WORK = Histogram("workqueue_work_duration_seconds", "The seconds that a run took.", ["controller", "name"])


def register(kind: KindName, limit: int, active: Callable[[], int], waiting: Callable[[], int]) -> None:
    name = _controller(kind)
    _BUILD.labels("", importlib.metadata.version("rolecall")).set(1)
    _ERRORS.labels(name)
    _LIMIT.labels(name).set(limit)
    _ACTIVE.labels(name).set_function(active)
    _DEPTH.labels(name, name).set_function(waiting)


def record(kind: KindName, failed: bool, has_timer: bool, waited: float, seconds: float) -> None:
    name, gvk = _controller(kind), "{}/{}, Kind={}".format(*kind)
    _RESULTS.labels(gvk, "failed" if failed else "succeeded").inc()
    _TOTAL.labels(name, "error" if failed else "requeue_after" if has_timer else "success").inc()
    _ERRORS.labels(name).inc(failed)
    _ADDS.labels(name, name).inc()
    _RETRIES.labels(name, name).inc(failed or has_timer)
    _WAIT.labels(name, name).observe(waited)
    for histogram in (_RUN_SECONDS.labels(gvk), _SECONDS.labels(name), _WORK.labels(name, name)):
        histogram.observe(seconds)


def _controller(kind: KindName) -> str:
    return f"{kind[2]}-{kind[1]}-controller".lower()
