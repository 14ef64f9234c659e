"""CPU for one run of a benchmark project, with each engine, in alternating rounds."""

import contextlib
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from benchmarks import stage
from tests.support.cluster import Cluster, Namespace
from tests.support.waiting import eventually

_WARM_RUNS_A_ROUND = 10  # the kernel counts CPU in steps of 10 ms
_PEER = "ansible-operator"


@dataclass(frozen=True)
class Project:
    """An Operator SDK project. Its folder has a resource named demo in the file KIND.yaml."""

    folder: Path
    kind: str
    may_gather_facts: bool


SMALL = Project(stage.PROJECT, "widget", may_gather_facts=True)
LARGE = Project(stage.PROJECT.with_name("large_project"), "portal", may_gather_facts=False)


def measure(cluster: Cluster, project: Project, peer: str | None, rounds: int) -> dict[str, Any]:
    cluster.rolecall("install", cwd=project.folder)
    contenders: dict[str, tuple[list[str], dict[str, Any]]] = {
        "stock": (["--engine=stock"], {}),
        "warm": (["--engine=warm"], {}),
    }
    if project.may_gather_facts:
        contenders |= {
            f"{name}, gathering facts": (flags, {"environment": {}}) for name, (flags, _) in contenders.items()
        }
    if peer:  # start it first, because it exits if port 5050 is taken
        contenders = {_PEER: ([], {"program": peer}), **contenders}
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    resource = f"{project.kind}/demo"
    with contextlib.ExitStack() as stack:
        started = {}
        for name, (flags, options) in contenders.items():
            namespace = stack.enter_context(stage.new_namespace(cluster))
            operator = stack.enter_context(stage.operator(namespace, *flags, project=project.folder, **options))
            started[name] = namespace, operator
            namespace.apply(yaml.safe_load((project.folder / f"{project.kind}.yaml").read_text()))
            _await_tick(namespace, resource, 0)
        tick = 0
        for _ in range(rounds):
            for name, (namespace, operator) in started.items():
                runs = _WARM_RUNS_A_ROUND if name.startswith("warm") else 1
                before = operator.cpu_seconds()
                for _ in range(runs):
                    tick += 1
                    ended = operator.runs()
                    namespace.patch(resource, {"spec": {"tick": tick}})
                    if name != _PEER:  # by the log, because kubectl would compete with a short run for the CPU
                        eventually(lambda ended=ended, operator=operator: operator.runs() > ended, timeout=900)
                    _await_tick(namespace, resource, tick)
                samples[name].append((operator.cpu_seconds() - before) / runs)
    return {
        name: {
            "median": round(statistics.median(found), 3),
            "least": round(min(found), 3),
            "most": round(max(found), 3),
        }
        for name, found in samples.items()
    }


def _await_tick(namespace: Namespace, resource: str, tick: int) -> None:
    """Waits for the run to finish. The role's last task writes the tick, so a skipped run would be noticed."""
    ended = '--for=jsonpath={.status.conditions[?(@.type=="Running")].reason}=Successful'
    if not tick:
        namespace.kubectl("wait", "--timeout=900s", "--for=create", "configmap/demo-done")
    namespace.kubectl(
        "wait", "--timeout=900s", f"--for=jsonpath={{.metadata.labels.tick}}=t{tick}", "configmap/demo-done"
    )
    namespace.kubectl("wait", "--timeout=900s", ended, resource)
