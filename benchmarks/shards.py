"""CPU for one run of a settled RedisCluster with 100 shards of two pods.

Two cores cannot run 200 servers. So the pods are never scheduled: they get the status of running ones, with the
addresses of stand-in servers.
"""

import contextlib
import json
import statistics
from collections.abc import Iterator
from typing import Any

from benchmarks import redis_stand_in, stage, stores
from tests.support.cluster import ROOT, Cluster, Namespace
from tests.support.redis_cluster import Store
from tests.support.waiting import eventually

_SHARDS = 100
_RUNS = 5
DIRECT = {"ROLECALL_POD_NETWORK": "direct"}


def measure(cluster: Cluster) -> dict[str, Any]:
    with (
        stage.new_namespace(cluster) as namespace,
        stage.operator(namespace, project=ROOT, environment=DIRECT) as operator,
        large_cluster(namespace) as store,
    ):
        store.wait_for(timeout=600)
        stores.await_quiet(operator)
        runs = [stores.run_cpu(operator, namespace, store.resource, 1) for _ in range(_RUNS)]
        return {"run_cpu": round(statistics.median(runs), 2)}


@contextlib.contextmanager
def large_cluster(namespace: Namespace) -> Iterator[Store]:
    store, sample = Store(namespace, "cache"), stores.sample("rediscluster")
    store.apply(**sample["spec"] | {"shards": _SHARDS, "podTemplate": {"spec": {"schedulerName": "none"}}})
    eventually(lambda: len(store.children("pods")) == 2 * _SHARDS, timeout=600, interval=2)
    namespace.kubectl("annotate", store.resource, "rolecall.dev/paused=true")
    store.wait_for("Paused", timeout=600)
    # The role would otherwise try the settings on a scratch server in one of the pods.
    settings = json.loads(namespace.get("configmap/cache-redis-config")["data"]["settings.json"]) | {"checked": True}
    namespace.patch("configmap/cache-redis-config", {"data": {"settings.json": json.dumps(settings)}})
    api = stage.Api(namespace)
    for pod in store.children("pods").values():
        name = pod["metadata"]["name"]
        status = _running(pod, redis_stand_in.address(*map(int, name.split("-")[-2:])))
        api.patch(f"/api/v1/namespaces/{namespace.name}/pods/{name}/status", {"status": status})
    with redis_stand_in.serving(_SHARDS, store.material("cache-redis-system")["acl-revision"]):
        namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
        yield store


def _running(pod: dict[str, Any], ip: str) -> dict[str, Any]:
    """The status that a kubelet would write."""
    since, (container,) = pod["metadata"]["creationTimestamp"], pod["spec"]["containers"]
    conditions = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
    server = {
        **{key: container[key] for key in ("name", "image", "resources")},
        "imageID": f"{container['image']}@sha256:{'0' * 64}",
        "containerID": f"containerd://{'0' * 64}",
        "volumeMounts": [{key: each[key] for key in ("name", "mountPath")} for each in container["volumeMounts"]],
        "state": {"running": {"startedAt": since}},
        "ready": True,
        "started": True,
        "restartCount": 0,
    }
    return {
        "phase": "Running",
        "startTime": since,
        "podIP": ip,
        "podIPs": [{"ip": ip}],
        "conditions": [{"type": each, "status": "True", "lastTransitionTime": since} for each in conditions],
        "containerStatuses": [server],
    }
