"""The time from killing the leader to the standby's first run, with the default Lease settings."""

import time

from benchmarks import stage
from tests.support.cluster import Cluster
from tests.support.waiting import eventually

_ROUNDS = 3


def measure(cluster: Cluster) -> dict[str, list[float]]:
    return {"seconds": [_one_round(cluster) for _ in range(_ROUNDS)]}


def _one_round(cluster: Cluster) -> float:
    with stage.new_namespace(cluster) as namespace:
        flags = ("-v", "--leader-elect", f"--leader-election-namespace={namespace.name}")
        with stage.operator(namespace, *flags) as leader, stage.operator(namespace, *flags) as standby:
            namespace.apply(stage.widget("one"))
            eventually(lambda: "[ready" in leader.log)
            leader.kill()
            killed = time.monotonic()
            while "starting, for" not in standby.log and time.monotonic() < killed + 120:
                time.sleep(0.05)
            return round(time.monotonic() - killed, 1)
