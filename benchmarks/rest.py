"""For the two sample stores once they are settled: what they cost, and how soon trouble inside them reaches status."""

import random
import re
import time
from collections.abc import Callable
from typing import Any

from benchmarks import stage, stores
from tests.support.cluster import ROOT, Cluster, condition
from tests.support.etcd_cluster import Etcd
from tests.support.redis_cluster import Store
from tests.support.waiting import eventually

PERIOD_MINUTES = 240  # reconcilePeriodWithChecks in watches.yaml
_MINUTES = 2
_TRIALS = 5
_PROBES = 200
_CHECK_SECONDS = 5


def measure(cluster: Cluster) -> dict[str, Any]:
    with stage.new_namespace(cluster) as namespace:
        redis, etcd = Store(namespace, "cache"), Etcd(namespace, "store")
        with stage.operator(namespace, project=ROOT, inside=True) as operator:
            stores.settle(operator, namespace, "rediscluster", "etcdcluster")
            periodic = sum(stores.run_cpu(operator, namespace, each.resource, 3) for each in (redis, etcd))
            figures: dict[str, Any] = {"cpu_a_minute": round(_cpu_a_minute(operator) + periodic / PERIOD_MINUTES, 3)}
            figures["probes_cpu_a_minute"] = _probes(redis)
            figures["seconds_to_status"] = {
                "Redis failover": _trials(lambda: _redis_failover(redis)),
                "etcd election": _trials(lambda: _etcd_election(etcd)),
                "etcd alarm": _trials(lambda: _etcd_alarm(etcd)),
            }
        with stage.operator(namespace, project=ROOT) as operator:
            stores.settle(operator, namespace, "rediscluster", "etcdcluster")
            figures["cpu_a_minute_by_port_forward"] = round(_cpu_a_minute(operator) + periodic / PERIOD_MINUTES, 3)
    return figures


def _cpu_a_minute(operator: stage.RunningOperator) -> float:
    time.sleep(3 * _CHECK_SECONDS)  # until the checks have their processes and connections
    before = operator.cpu_seconds()
    time.sleep(_MINUTES * 60)
    return (operator.cpu_seconds() - before) / _MINUTES


def _probes(redis: Store) -> float:
    """The CPU that the readiness probes and the fences of all pods take in a minute, without the container runtime."""
    pods = list(redis.children("pods").values())
    probe, pod = pods[0]["spec"]["containers"][0]["readinessProbe"], pods[0]["metadata"]["name"]

    def in_pod(script: str) -> str:
        return str(redis.namespace.kubectl("exec", pod, "-c", "server", "--", "sh", "-c", script).stdout)

    def fence_seconds() -> float:
        listing = in_pod("for p in /proc/[0-9]*; do [ ! -e $p/fd/9 -o $p = /proc/1 ] || cat $p/schedstat; done")
        return sum(int(line.split()[0]) for line in listing.splitlines()) / 1e9

    times = in_pod(f"for _ in $(seq {_PROBES}); do {' '.join(probe['exec']['command'])}; done; times")
    a_probe = sum(float(seconds) for seconds in re.findall(r"m([\d.]+)s", times)) / _PROBES
    before = fence_seconds()
    time.sleep(30)
    return round(len(pods) * (a_probe * 60 / probe["periodSeconds"] + 2 * (fence_seconds() - before)), 2)


def _trials(trial: Callable[[], float]) -> list[float]:
    seconds = []
    for _ in range(_TRIALS):
        time.sleep(_CHECK_SECONDS * (2 + random.random()))  # so that it comes at any time between two checks
        seconds.append(round(trial(), 1))
    return sorted(seconds)


def _seconds_until(check: Callable[[], object]) -> float:
    start = time.monotonic()
    while not check():
        assert time.monotonic() < start + 120
        time.sleep(0.05)
    return time.monotonic() - start


def _redis_failover(redis: Store) -> float:
    replica = next(pod for pod, node in redis.nodes().items() if node["role"] == "replica")
    assert redis.cli(replica, "cluster", "failover") == "OK"
    seconds = _seconds_until(lambda: replica in redis.masters())
    time.sleep(2)
    redis.settle()
    return seconds


def _etcd_election(etcd: Etcd) -> float:
    follower = etcd.followers()[0]
    etcd.etcdctl("move-leader", etcd.ids()[follower], pods=[etcd.leader()])
    return _seconds_until(lambda: etcd.leader() == follower)


def _etcd_alarm(etcd: Etcd) -> float:
    etcd.post("maintenance/alarm", action="ACTIVATE", alarm="NOSPACE", memberID=str(int(etcd.ids()[etcd.leader()], 16)))
    seconds = _seconds_until(lambda: condition(etcd.namespace.get(etcd.resource), "Ready")["status"] == "False")
    eventually(etcd.is_ready)
    return seconds
