"""The operator's Prometheus metrics."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import REGISTRY, Counter, Gauge, Histogram, Summary, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from rolecall.kube.objects import Key

disable_created_metrics()  # they would double the series

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600)

RUNS = Counter("rolecall_runs", "Finished runs.", ["kind", "result"])
RUN_SECONDS = Histogram(
    "rolecall_run_duration_seconds", "From the fresh read to the status write.", ["kind"], buckets=_SECONDS
)
CHECKS = Counter("rolecall_checks", "Module calls between runs.", ["kind", "result"])
QUEUE_SECONDS = Histogram("rolecall_queue_wait_seconds", "From a trigger to its run.", ["lane"], buckets=_SECONDS)
QUEUE_DEPTH = Gauge("rolecall_queue_depth", "Resources that wait for a worker.")
BUSY_WORKERS = Gauge("rolecall_busy_workers", "Runs under way.")
TASK_SECONDS = Summary("rolecall_task_duration_seconds", "Of tasks that ran, by file and line.", ["kind", "task"])
TURNS = Gauge("rolecall_turns", "Resources that may roll now, and those that wait to.", ["state"])
LEADER = Gauge("leader_election_master_status", "1 while this replica holds the Lease.", ["name"])
FALLBACKS = Counter(
    "rolecall_engine_fallbacks", "Tasks and runs that the warm engine left to stock Ansible.", ["kind", "reason"]
)


class ResourceGauges(Collector):
    """Gauges for each resource: its state, and what its role reports.

    The label is resource_namespace because Prometheus renames a scraped label `namespace`.
    """

    def __init__(self) -> None:
        self.by_resource: dict[Key, Mapping[str, Mapping[str, Any]]] = {}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        families: dict[str, GaugeMetricFamily] = {}
        labels = ["kind", "resource_namespace", "resource_name"]
        for key, gauges in list(self.by_resource.items()):
            for name, gauge in gauges.items():
                family = families.setdefault(name, GaugeMetricFamily(name, gauge["help"], labels=labels))
                value = gauge["value"] if gauge["since"] is None else time.time() - gauge["since"]
                family.add_metric([key.kind.name, key.namespace, key.name], value)
        yield from families.values()


RESOURCE_GAUGES = ResourceGauges()
REGISTRY.register(RESOURCE_GAUGES)
