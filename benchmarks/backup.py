"""Peak memory and duration of a backup of 1 GiB from etcd, compared with `etcdctl snapshot save`."""

import hashlib
import re
import sys
import tempfile
import time
from typing import Any

from benchmarks import stage
from rolecall_sandbox.packages.conda import Conda
from tests.support import s3
from tests.support.certificates import secret
from tests.support.cluster import ROOT, Cluster
from tests.support.etcd_cluster import Etcd, program
from tests.support.waiting import eventually

_MEBIBYTES = 1024
_MEASURED = (
    "import resource, subprocess, sys, time; start = time.monotonic(); subprocess.run(sys.argv[1:], check=True);"
    "print(round(time.monotonic() - start, 1), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


def measure(cluster: Cluster) -> dict[str, Any]:
    with (
        stage.new_namespace(cluster) as namespace,
        s3.serving(namespace) as bucket,
        stage.operator(namespace, project=ROOT),
    ):
        bucket.admit(namespace)
        namespace.apply(secret("age", key=s3.age("age-keygen")))
        store = Etcd(namespace, "store").create(size=1, tls={"enabled": False})
        store.fill(_MEBIBYTES)
        # The finalizer keeps each finished pod, so that its log can be read.
        store.edit(backup={"podTemplate": {"metadata": {"finalizers": ["rolecall.dev/benchmark"]}}})
        store.wait_for()
        return {
            "etcdctl": _etcdctl(store),
            "volume": _job(store, "volume"),
            "s3": _job(store, "s3", bucket, s3=bucket.at("bench")),
            "s3, encrypted": _job(store, "sealed", bucket, s3=bucket.at("bench"), encryption={"secretName": "age"}),
        }


def _etcdctl(store: Etcd) -> dict[str, float]:
    etcdctl, endpoint = program(Conda(("etcd==3.4.16",)), "etcdctl"), f"store.{store.namespace.name}.svc:2379"
    with tempfile.TemporaryDirectory() as folder:
        command = [etcdctl, f"--endpoints={endpoint}", "snapshot", "save", f"{folder}/snapshot.db"]
        seconds, memory = store.namespace.cluster.inside(sys.executable, "-c", _MEASURED, *command).stdout.split()[-2:]
    return {"seconds": float(seconds), "most_mib": int(memory)}


def _job(store: Etcd, name: str, bucket: s3.Bucket | None = None, **spec: Any) -> dict[str, float]:
    namespace, start = store.namespace, time.monotonic()
    backup = store.ask_for_backup(name, **spec)
    namespace.kubectl("wait", "--for=condition=Reconciling=false", "--timeout=600s", backup)
    seconds, status = round(time.monotonic() - start, 1), namespace.get(backup)["status"]
    assert status["phase"] == "Completed", status
    if bucket:
        content = bucket.read(f"{status['location']}/{bucket.files(status['location'])[1]}")
        assert status["checksum"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
    (pod,) = (each["metadata"]["name"] for each in namespace.list("pods", "app.kubernetes.io/component=backup"))
    log = namespace.kubectl("logs", pod).stdout
    namespace.patch(f"pod/{pod}", {"metadata": {"finalizers": None}})
    eventually(lambda: not namespace.get(f"pod/{pod}"))
    memory = int(re.findall(r"Most memory: (\d+)", log)[0])
    return {"seconds": seconds, "most_mib": memory, "stored_mib": status["size"] // 2**20}
