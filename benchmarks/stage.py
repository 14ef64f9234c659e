"""What the benchmarks share: a namespace, an operator that watches it, and the benchmark project's Widgets."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import process_tree
from tests.support.cluster import ROLECALL, Cluster, Namespace
from tests.support.waiting import eventually

PROJECT = Path(__file__).with_name("project")
AS_SCAFFOLDED = {"ANSIBLE_GATHERING": "explicit"}  # as in every Deployment that Operator SDK writes


def widget(name: str) -> dict[str, Any]:
    return yaml.safe_load((PROJECT / "widget.yaml").read_text()) | {"metadata": {"name": name}}


@dataclass(frozen=True)
class RunningOperator:
    pid: int
    folder: Path
    metrics_address: str

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def cpu_seconds(self) -> float:
        time.sleep(0.3)  # until the last run's processes are reaped
        return process_tree.cpu_seconds(self.pid)

    def footprint(self) -> process_tree.Footprint:
        return process_tree.footprint(self.pid, self.folder / "tmp")

    def metric(self, name: str, **labels: str) -> float:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        text = direct.open(f"http://{self.metrics_address}/metrics").read().decode()
        samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
        return sum(
            sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
        )


@contextlib.contextmanager
def new_namespace(cluster: Cluster) -> Iterator[Namespace]:
    namespace = Namespace(cluster, f"bench-{uuid.uuid4().hex[:8]}")
    cluster.kubectl("create", "namespace", namespace.name)
    yield namespace
    cluster.kubectl("delete", "namespace", namespace.name)


@contextlib.contextmanager
def operator(
    namespace: Namespace,
    *flags: str,
    program: str = ROLECALL,
    project: Path = PROJECT,
    environment: dict[str, str] = AS_SCAFFOLDED,
) -> Iterator[RunningOperator]:
    """Runs an operator with two workers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command: Sequence[str] = (
        program,
        "run",
        "--max-concurrent-reconciles=2",
        f"--metrics-bind-address={address}",
        "--health-probe-bind-address=0",
        *flags,
    )
    with tempfile.TemporaryDirectory() as name, Path(name, "log").open("w") as log:
        Path(name, "tmp").mkdir()
        variables = {key: value for key, value in namespace.cluster.environment.items() if key not in AS_SCAFFOLDED}
        variables |= {"WATCH_NAMESPACE": namespace.name, "TMPDIR": f"{name}/tmp", **environment}
        process = subprocess.Popen(
            command, env=variables, cwd=project, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            running = RunningOperator(process.pid, Path(name), address)
            _await_start(running)
            assert process.poll() is None, running.log
            yield running
        finally:
            process.terminate()
            process.wait(120)


def _await_start(running: RunningOperator) -> None:
    def is_quiet() -> bool:
        before = running.cpu_seconds()
        return bool(running.log) and running.cpu_seconds() - before < 0.02

    eventually(lambda: "starting, for" in running.log or is_quiet())
