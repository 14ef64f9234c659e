"""Peak memory and duration of a backup of 1 GiB from etcd, compared with `etcdctl snapshot save`.

etcdctl and the backup to a volume take turns, so that a change in the machine's load reaches both. Both read from the
store's Service, and write and sync a file on the disk that holds the sandbox.
"""

import contextlib
import hashlib
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from benchmarks import stage
from rolecall_sandbox.packages.conda import Conda
from tests.support import s3
from tests.support.certificates import secret
from tests.support.cluster import ROOT, Cluster, Namespace
from tests.support.etcd_cluster import Etcd, program
from tests.support.store import AnyStore
from tests.support.waiting import eventually

_MEBIBYTES, _ROUNDS = 1024, 5
_BACKUP_PODS = "app.kubernetes.io/component=backup"
_MEASURED = (
    "import resource, subprocess, sys, time; start = time.monotonic(); subprocess.run(sys.argv[1:], check=True);"
    "print(round(time.monotonic() - start, 1), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


def measure(cluster: Cluster) -> dict[str, Any]:
    with (
        stage.new_namespace(cluster) as namespace,
        s3.serving(namespace) as bucket,
        without_finalizers_afterwards(namespace),
        stage.operator(namespace, project=ROOT),
    ):
        bucket.admit(namespace)
        namespace.apply(secret("age", key=s3.age("age-keygen")))
        store = Etcd(namespace, "store").create(size=1, tls={"enabled": False})
        store.fill(_MEBIBYTES)
        # The finalizer keeps each finished pod, so that its log can be read.
        store.edit(backup={"podTemplate": {"metadata": {"finalizers": ["rolecall.dev/benchmark"]}}})
        store.wait_for()
        rounds = [(_etcdctl(store), _job(store, f"volume-{number}")) for number in range(_ROUNDS)]
        return {
            "etcdctl": summary([etcdctl for etcdctl, _ in rounds]),
            "volume": summary([volume for _, volume in rounds]),
            "s3": _job(store, "s3", bucket, s3=bucket.at("bench")),
            "s3, encrypted": _job(store, "sealed", bucket, s3=bucket.at("bench"), encryption={"secretName": "age"}),
        }


@contextlib.contextmanager
def without_finalizers_afterwards(namespace: Namespace) -> Iterator[None]:
    """The pod that guards the volume gets backup.podTemplate too, and its finalizer would keep the namespace."""
    try:
        yield
    finally:
        for pod in namespace.list("pods"):
            namespace.patch(f"pod/{pod['metadata']['name']}", {"metadata": {"finalizers": None}})


def summary(rounds: list[dict[str, float]]) -> dict[str, Any]:
    """The median time, each round's time, and the highest value of every other figure."""
    seconds = [each["seconds"] for each in rounds]
    highest = {key: max(each[key] for each in rounds) for key in rounds[0]}
    return highest | {"seconds": statistics.median(seconds), "rounds": seconds}


def _etcdctl(store: Etcd) -> dict[str, float]:
    etcdctl, endpoint = program(Conda(("etcd==3.4.16",)), "etcdctl"), f"store.{store.namespace.name}.svc:2379"
    with tempfile.TemporaryDirectory() as folder:
        command = [etcdctl, f"--endpoints={endpoint}", "snapshot", "save", f"{folder}/snapshot.db"]
        seconds, memory = store.namespace.cluster.inside(sys.executable, "-c", _MEASURED, *command).stdout.split()[-2:]
    return {"seconds": float(seconds), "most_mib": int(memory)}


def timed(store: AnyStore, name: str, **spec: Any) -> tuple[float, dict[str, Any]]:
    """Takes a backup, and returns the seconds that it took and its status."""
    namespace, start = store.namespace, time.monotonic()
    backup = store.ask_for_backup(name, **spec)
    namespace.kubectl("wait", "--for=condition=Reconciling=false", "--timeout=600s", backup)
    seconds, status = round(time.monotonic() - start, 1), namespace.get(backup)["status"]
    assert status["phase"] == "Completed", status
    return seconds, status


def _job(store: Etcd, name: str, bucket: s3.Bucket | None = None, **spec: Any) -> dict[str, float]:
    seconds, status = timed(store, name, **spec)
    if bucket:
        content = bucket.read(f"{status['location']}/{bucket.files(status['location'])[1]}")
        assert status["checksum"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
    memory = most_memory(release_pods(store.namespace))
    return {"seconds": seconds, "most_mib": memory, "stored_mib": status["size"] // 2**20}


def release_pods(namespace: Namespace) -> str:
    """Lets a backup's pods go, with that of the search for its name. Returns their logs."""
    pods = [f"pod/{each['metadata']['name']}" for each in namespace.list("pods", _BACKUP_PODS)]
    logs = "".join(namespace.kubectl("logs", pod).stdout for pod in pods)
    for pod in pods:
        namespace.patch(pod, {"metadata": {"finalizers": None}})
    eventually(lambda: not namespace.list("pods", _BACKUP_PODS))
    return logs


def most_memory(logs: str) -> int:
    return max(map(int, re.findall(r"Most memory: (\d+)", logs)))
