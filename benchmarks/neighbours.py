"""CPU for one run of a store with 1,000 backups, beside 3,000 Secrets, against that of a lone store."""

import contextlib
import datetime
import json
import os
import statistics
import uuid
from typing import Any

from benchmarks import stage, stores
from tests.support.cluster import ROOT, Cluster, Namespace

_BACKUPS, _SECRETS = 1000, 3000
_ROUNDS, _RUNS_A_ROUND = 5, 3
_RESOURCE = "etcdcluster/store"


def measure(cluster: Cluster) -> dict[str, Any]:
    with contextlib.ExitStack() as stack:
        started = {}
        for name, backups, secrets in (("lone", 1, 0), ("crowded", _BACKUPS, _SECRETS)):
            namespace = stack.enter_context(stage.new_namespace(cluster))
            # Only the store's own runs are measured, so the backups get none.
            operator = stack.enter_context(stage.operator(namespace, "--kinds=EtcdCluster", project=ROOT))
            stores.settle(operator, namespace, "etcdcluster")
            fill(namespace, backups, secrets)
            stores.await_quiet(operator)
            assert namespace.get(_RESOURCE)["status"]["backup"]["lastGood"]
            started[name] = operator, namespace
        samples: dict[str, list[float]] = {name: [] for name in started}
        for _ in range(_ROUNDS):
            for name, (operator, namespace) in started.items():
                samples[name].append(stores.run_cpu(operator, namespace, _RESOURCE, _RUNS_A_ROUND))
    return {name: round(statistics.median(found), 3) for name, found in samples.items()}


def fill(namespace: Namespace, backups: int, secrets: int) -> None:
    """Gives the store a schedule and the completed backups that it has kept, and adds other people's Secrets."""
    store_id = json.loads(namespace.get(_RESOURCE)["metadata"]["annotations"]["rolecall.dev/record"])["id"]
    now, api = datetime.datetime.now(datetime.UTC), stage.Api(namespace)
    times = [now - datetime.timedelta(days=number) for number in range(backups)]
    for time in times:
        backup = _backup(namespace.name, store_id, time, kept_since=times[-1])
        path = api.create("/apis/rolecall.dev/v1alpha1", "etcdbackups", backup)
        api.patch(f"{path}/status", {"status": backup["status"]})
    for number in range(secrets):
        data = {"password": os.urandom(16).hex(), "tls.key": os.urandom(800).hex()}
        api.create("/api/v1", "secrets", {"metadata": {"name": f"other-{number}"}, "stringData": data})
    namespace.patch(_RESOURCE, {"spec": {"backup": {"interval": "24h", "keep": _BACKUPS}}})


def _backup(namespace: str, store_id: str, time: datetime.datetime, kept_since: datetime.datetime) -> dict[str, Any]:
    name, at = f"store-{time:%Y%m%d-%H%M%S}", f"{time:%Y-%m-%dT%H:%M:%SZ}"
    path = f"{namespace}/store/{time:%Y%m%dT%H%M%SZ}-{name}"
    result = {
        "phase": "Completed",
        "time": at,
        "keptSince": f"{kept_since:%Y-%m-%dT%H:%M:%SZ}",
        "location": f"s3://backups/{path}",
        "source": {"path": path, "s3": {"bucket": "backups", "secretName": "s3"}},
        "checksum": f"sha256:{os.urandom(32).hex()}",
        "engine": "etcd",
        "version": "3.5.30",
        "clusterId": "5984aab8a53237ee",
        "keys": 1,
        "revision": 2,
        "size": 24608,
    }
    record = {"of": f"EtcdBackup/{namespace}/{name}", "id": str(uuid.uuid4()), "created": at, "cluster": store_id}
    conditions = [
        {"type": kind, "status": status, "reason": "Completed", "message": message, "lastTransitionTime": at}
        for kind, status, message in (
            ("Ready", "True", f"The backup is at {result['location']}"),
            ("Reconciling", "False", ""),
            ("Stalled", "False", ""),
        )
    ]
    return {
        "apiVersion": "rolecall.dev/v1alpha1",
        "kind": "EtcdBackup",
        "metadata": {
            "name": name,
            "labels": {
                "app.kubernetes.io/managed-by": "rolecall",
                "app.kubernetes.io/instance": "store",
                "rolecall.dev/cluster-uid": store_id,
                "rolecall.dev/trigger": "schedule",
            },
            "annotations": {
                "rolecall.dev/retain": "true",
                "rolecall.dev/due": at,
                "rolecall.dev/record": json.dumps(record | {"result": result}),
            },
        },
        "spec": {"cluster": "store"},
        "status": result | {"observedGeneration": 1, "conditions": conditions},
    }
