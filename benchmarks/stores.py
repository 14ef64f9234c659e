"""For a store's sample: the time from apply to Ready, and the CPU time of a run that changes nothing."""

import statistics
import time
import uuid
from typing import Any

import yaml

from benchmarks import stage
from tests.support.cluster import ROOT, Cluster, Namespace
from tests.support.waiting import eventually

_CLUSTERS = 3
_SETTLED_RUNS = 10
_QUIET_SECONDS = 7


def measure(cluster: Cluster, kind: str) -> dict[str, Any]:
    to_ready, runs, settled = [], [], []
    for _ in range(_CLUSTERS):
        with stage.new_namespace(cluster) as namespace, stage.operator(namespace, project=ROOT) as operator:
            start = time.monotonic()
            namespace.apply(sample(kind))
            namespace.kubectl("wait", "--for=condition=Ready", "--timeout=300s", _resource(kind))
            to_ready.append(round(time.monotonic() - start, 1))
            await_quiet(operator)
            runs.append(operator.runs())
            settled.append(round(run_cpu(operator, namespace, _resource(kind), _SETTLED_RUNS), 3))
            assert not operator.metric("rolecall_engine_fallbacks_total"), operator.log
    return {"seconds_to_ready": to_ready, "runs": runs, "settled_run_cpu": statistics.median(settled)}


def sample(kind: str) -> dict[str, Any]:
    return dict(yaml.safe_load((ROOT / f"deploy/samples/{kind}.yaml").read_text()))


def settle(operator: stage.RunningOperator, namespace: Namespace, *kinds: str) -> list[str]:
    """Applies the sample of each kind, and returns their names once nothing runs any more."""
    namespace.apply(*map(sample, kinds))
    namespace.kubectl("wait", "--for=condition=Ready", "--timeout=300s", *map(_resource, kinds))
    await_quiet(operator)
    return list(map(_resource, kinds))


def await_quiet(operator: stage.RunningOperator) -> None:
    def is_quiet() -> bool:
        before = operator.runs()
        time.sleep(_QUIET_SECONDS)
        return 0 < before == operator.runs() and not operator.metric("rolecall_busy_workers")

    eventually(is_quiet, timeout=600)


def run_cpu(operator: stage.RunningOperator, namespace: Namespace, resource: str, count: int) -> float:
    """The mean CPU time of `count` runs that are requested by annotation. Each must end Ready."""
    runs, ready, before = operator.runs(), operator.log.count("[ready, "), operator.cpu_seconds()
    for number in range(count):
        namespace.kubectl("annotate", "--overwrite", resource, f"rolecall.dev/reconcile={uuid.uuid4()}")
        eventually(lambda done=runs + number: operator.runs() > done, timeout=600, interval=0.1)
    used, runs = operator.cpu_seconds() - before, operator.runs() - runs
    assert operator.log.count("[ready, ") - ready == runs, operator.log[-5000:]
    return used / runs


def _resource(kind: str) -> str:
    return f"{kind}/{sample(kind)['metadata']['name']}"
