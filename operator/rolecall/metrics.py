"""The operator's Prometheus metrics."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600)

RUNS = Counter("rolecall_runs", "Finished runs.", ["kind", "result"])
RUN_SECONDS = Histogram(
    "rolecall_run_duration_seconds", "From the fresh read to the status write.", ["kind"], buckets=_SECONDS
)
QUEUE_SECONDS = Histogram("rolecall_queue_wait_seconds", "From a trigger to its run.", ["lane"], buckets=_SECONDS)
QUEUE_DEPTH = Gauge("rolecall_queue_depth", "Resources that wait for a worker.")
BUSY_WORKERS = Gauge("rolecall_busy_workers", "Runs under way.")
FALLBACKS = Counter(
    "rolecall_engine_fallbacks", "Tasks and runs that the warm engine left to stock Ansible.", ["kind", "reason"]
)
