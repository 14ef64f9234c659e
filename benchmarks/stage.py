"""What the benchmarks share: a namespace, an operator that watches it, and the benchmark project's Widgets."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from kubernetes import config
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import process_tree
from tests.support.cluster import ROLECALL, Cluster, Namespace, run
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
    enter: Sequence[str]  # the command that enters its network
    environment: dict[str, str]

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def runs(self) -> int:
        """How many runs have ended. It reads the log, which costs the operator nothing."""
        return self.log.count("s, for ")

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def cpu_seconds(self) -> float:
        time.sleep(0.3)  # until the last run's processes are reaped
        return process_tree.cpu_seconds(self.pid)

    def footprint(self) -> process_tree.Footprint:
        return process_tree.footprint(self.pid, self.folder / "tmp")

    def metric(self, name: str, **labels: str) -> float:
        command = [*self.enter, "curl", "--silent", "--noproxy", "*", f"http://{self.metrics_address}/metrics"]
        text = run(command, env=self.environment).stdout
        samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
        return sum(
            sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
        )


class Api:
    """Writes many objects over one connection. kubectl would start anew for each."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace.name
        self._client = config.new_client_from_config(str(namespace.cluster.folder / "kubeconfig"), persist_config=False)

    def create(self, root: str, plural: str, manifest: dict[str, Any]) -> str:
        """Returns the new object's path."""
        path = f"{root}/namespaces/{self._namespace}/{plural}"
        self._send("POST", path, manifest, "application/json")
        return f"{path}/{manifest['metadata']['name']}"

    def patch(self, path: str, patch: dict[str, Any]) -> None:
        self._send("PATCH", path, patch, "application/merge-patch+json")

    def _send(self, method: str, path: str, body: dict[str, Any], content_type: str) -> None:
        headers = {"Content-Type": content_type}
        parts = self._client.param_serialize(method, path, None, [], headers, body, auth_settings=["BearerToken"])
        reply = self._client.call_api(*parts, _request_timeout=60)
        text = reply.read()
        assert reply.status < 300, json.loads(text)["message"]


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
    inside: bool = False,
) -> Iterator[RunningOperator]:
    """Runs an operator with two workers. `inside` the cluster's network, it reaches pods directly."""
    enter = (ROLECALL, "sandbox", "exec", "--") if inside else ()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command: Sequence[str] = (
        *enter,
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
            running = RunningOperator(process.pid, Path(name), address, enter, variables)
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
