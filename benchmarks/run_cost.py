"""CPU for one run of the benchmark project, with each engine, in alternating rounds."""

import contextlib
import statistics
from typing import Any

from benchmarks import stage
from tests.support.cluster import Cluster, Namespace

_WARM_RUNS_A_ROUND = 10  # the kernel counts CPU in steps of 10 ms


def measure(cluster: Cluster, peer: str | None, rounds: int) -> dict[str, Any]:
    contenders: dict[str, tuple[list[str], dict[str, Any]]] = {
        "stock": (["--engine=stock"], {}),
        "warm": (["--engine=warm"], {}),
        "stock, gathering facts": (["--engine=stock"], {"environment": {}}),
        "warm, gathering facts": (["--engine=warm"], {"environment": {}}),
    }
    if peer:  # start it first, because it exits if port 5050 is taken
        contenders = {"ansible-operator": ([], {"program": peer}), **contenders}
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    with contextlib.ExitStack() as stack:
        started = {}
        for name, (flags, options) in contenders.items():
            namespace = stack.enter_context(stage.new_namespace(cluster))
            started[name] = namespace, stack.enter_context(stage.operator(namespace, *flags, **options))
            namespace.apply(stage.widget("demo"))
            _await_tick(namespace, 0)
        tick = 0
        for _ in range(rounds):
            for name, (namespace, operator) in started.items():
                runs = _WARM_RUNS_A_ROUND if name.startswith("warm") else 1
                before = operator.cpu_seconds()
                for _ in range(runs):
                    tick += 1
                    namespace.patch("widget/demo", {"spec": {"tick": tick}})
                    _await_tick(namespace, tick)
                samples[name].append((operator.cpu_seconds() - before) / runs)
    return {
        name: {
            "median": round(statistics.median(found), 3),
            "least": round(min(found), 3),
            "most": round(max(found), 3),
        }
        for name, found in samples.items()
    }


def _await_tick(namespace: Namespace, tick: int) -> None:
    """Waits for the run to finish. The role's last task writes the tick, so a skipped run would be noticed."""
    ended = '--for=jsonpath={.status.conditions[?(@.type=="Running")].reason}=Successful'
    if not tick:
        namespace.kubectl("wait", "--timeout=300s", "--for=create", "configmap/demo-done")
    namespace.kubectl(
        "wait", "--timeout=300s", f"--for=jsonpath={{.metadata.labels.tick}}=t{tick}", "configmap/demo-done"
    )
    namespace.kubectl("wait", "--timeout=300s", ended, "widget/demo")
