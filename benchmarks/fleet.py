"""With many Widgets: how the time scales, the memory used, how soon a new one runs, and whether anything leaks."""

import dataclasses
import json
import time
from typing import Any

from benchmarks import stage
from tests.support.cluster import Cluster, Namespace
from tests.support.waiting import eventually

_FEW, _MANY = 50, 500
_NEW_RESOURCES = 10
_SOAK_RUNS = 2000
_SOAK_STEPS = 4
_TIMEOUT_SECONDS = 3600


def measure(cluster: Cluster) -> dict[str, Any]:
    with stage.new_namespace(cluster) as namespace:
        few = _create(namespace, _FEW)
    with stage.new_namespace(cluster) as namespace:
        many = _create(namespace, _MANY)
        # Each Widget is due again one second after its run, so the queue is always full.
        with stage.operator(namespace, "--reconcile-period=1s", "-v") as operator:
            eventually(
                lambda: (
                    operator.metric("rolecall_queue_depth") > _MANY * 0.9
                    and operator.metric("rolecall_runs_total") > 10
                )
            )
            waits = sorted(_seconds_until_run(namespace, operator, f"new-{number}") for number in range(_NEW_RESOURCES))
            return {"few": few, "many": many, "newcomer_seconds": waits, "soak": _soak(operator)}


def _create(namespace: Namespace, count: int) -> dict[str, float]:
    with stage.operator(namespace) as operator:
        cpu_before = operator.cpu_seconds()
        start, most_pss = time.monotonic(), 0.0
        widgets = [stage.widget(f"widget-{number}") for number in range(count)]
        namespace.kubectl("create", "-f", "-", input="\n".join(map(json.dumps, widgets)))
        while operator.metric("rolecall_runs_total", result="ready") < count:
            assert time.monotonic() - start < _TIMEOUT_SECONDS
            most_pss = max(most_pss, operator.footprint().pss_mib)
            time.sleep(1)
        seconds = time.monotonic() - start
        cpu = (operator.cpu_seconds() - cpu_before) / operator.metric("rolecall_runs_total")
    assert len(namespace.list("configmaps", "tick=t0")) == count
    return {"resources": count, "seconds": round(seconds, 1), "cpu_a_run": round(cpu, 3), "most_pss_mib": most_pss}


def _seconds_until_run(namespace: Namespace, operator: stage.RunningOperator, name: str) -> float:
    """The time from the API server's response to the log line that starts the run."""
    path = f"/apis/example.com/v1/namespaces/{namespace.name}/widgets"
    namespace.kubectl("create", "--raw", path, "-f", "-", input=json.dumps(stage.widget(name)))
    start = time.monotonic()
    eventually(lambda: f"/{name}: starting" in operator.log, interval=0.01)
    seconds = time.monotonic() - start
    time.sleep(1.3)
    return round(seconds, 2)


def _soak(operator: stage.RunningOperator) -> list[dict[str, float]]:
    """The peak of each figure in each quarter of the runs. Two runs are in progress at every sample."""
    steps = []
    for step in range(1, _SOAK_STEPS + 1):
        samples = []
        for _ in range(_TIMEOUT_SECONDS):
            samples.append(dataclasses.asdict(operator.footprint()))
            if (runs := operator.metric("rolecall_runs_total")) >= _SOAK_RUNS * step / _SOAK_STEPS:
                break
            time.sleep(2)
        steps.append({"runs": runs} | {name: max(sample[name] for sample in samples) for name in samples[0]})
    assert operator.metric("rolecall_runs_total", result="ready") >= _SOAK_RUNS
    return steps
