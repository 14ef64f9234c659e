"""The CPU and memory that the operator takes for 1,000 settled stores, half of them Redis and half etcd."""

import json
import statistics
import time
from pathlib import Path
from typing import Any

from benchmarks import rest, stage, stores
from tests.support.cluster import ROOT, Cluster

STORES = 1000
_PROJECT = Path(__file__).with_name("stand_ins")
_SAMPLES, _SAMPLE_SECONDS = 4, 30
_TIMEOUT_SECONDS = 3600


def measure(cluster: Cluster) -> dict[str, Any]:
    cluster.rolecall("install", cwd=_PROJECT)
    with stage.new_namespace(cluster) as namespace:
        with stage.operator(namespace, project=ROOT, inside=True) as operator:
            names = stores.settle(operator, namespace, "rediscluster", "etcdcluster")
            run_cpu = statistics.mean(stores.run_cpu(operator, namespace, name, 3) for name in names)
            real = [namespace.get(name) for name in names]
        with stage.operator(namespace, project=_PROJECT, inside=True) as operator:
            start = time.monotonic()
            stand_ins = (_stand_in(number, real[number % 2]) for number in range(STORES))
            namespace.kubectl("create", "-f", "-", input="\n".join(map(json.dumps, stand_ins)))
            while operator.log.count("for its arrival]") < STORES:
                assert time.monotonic() - start < _TIMEOUT_SECONDS
                assert "[failed, " not in operator.log, operator.log[-5000:]
                time.sleep(5)
            first_runs = time.monotonic() - start
            assert operator.log.count("[ready, ") == operator.runs(), operator.log[-5000:]
            time.sleep(_SAMPLE_SECONDS)
            start, runs, before, memory = time.monotonic(), operator.runs(), operator.cpu_seconds(), []
            checks_before = operator.metric("rolecall_checks_total", result="unchanged")
            for _ in range(_SAMPLES):
                time.sleep(_SAMPLE_SECONDS)
                memory.append(operator.footprint().pss_mib)
            seconds, cpu = time.monotonic() - start, operator.cpu_seconds() - before
            checks = operator.metric("rolecall_checks_total", result="unchanged") - checks_before
            return {
                "first_runs_seconds": round(first_runs),
                "cores": round(cpu / seconds + STORES * run_cpu / (rest.PERIOD_MINUTES * 60), 2),
                "most_pss_mib": max(memory),
                "checks_a_second": round(checks / seconds),
                "runs_meanwhile": operator.runs() - runs,
            }


def _stand_in(number: int, store: dict[str, Any]) -> dict[str, Any]:
    metadata = {"name": f"store-{number}"}
    return {"apiVersion": "bench.rolecall.dev/v1", "kind": "StandIn", "metadata": metadata, "spec": {"store": store}}
