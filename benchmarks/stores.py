"""For a store's sample: the time from apply to Ready, and the CPU time of a run that changes nothing."""

import statistics
import time
from typing import Any

import yaml

from benchmarks import stage
from tests.support.cluster import ROOT, Cluster
from tests.support.waiting import eventually

_CLUSTERS = 3
_SETTLED_RUNS = 10


def measure(cluster: Cluster, kind: str) -> dict[str, Any]:
    sample = yaml.safe_load((ROOT / f"deploy/samples/{kind}.yaml").read_text())
    name = f"{kind}/{sample['metadata']['name']}"
    to_ready, settled = [], []
    for _ in range(_CLUSTERS):
        with stage.new_namespace(cluster) as namespace, stage.operator(namespace, project=ROOT) as operator:
            start = time.monotonic()
            namespace.apply(sample)
            namespace.kubectl("wait", "--for=condition=Ready", "--timeout=300s", name)
            to_ready.append(round(time.monotonic() - start, 1))

            time.sleep(3)
            runs, before = operator.metric("rolecall_runs_total"), operator.cpu_seconds()
            for number in range(_SETTLED_RUNS):
                namespace.kubectl("annotate", "--overwrite", name, f"rolecall.dev/reconcile={number}")
                eventually(lambda done=runs + number: operator.metric("rolecall_runs_total") > done, interval=0.5)
            used = operator.cpu_seconds() - before
            settled.append(round(used / (operator.metric("rolecall_runs_total") - runs), 3))
            assert not operator.metric("rolecall_engine_fallbacks_total"), operator.log
    return {"seconds_to_ready": to_ready, "settled_run_cpu": statistics.median(settled)}
