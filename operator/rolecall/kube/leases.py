"""What leader election and the heartbeat share."""

import datetime

from rolecall.kube.objects import Kind

LEASE = Kind("coordination.k8s.io", "v1", "Lease", "leases", namespaced=True)


def now() -> str:
    """The API server refuses a Lease whose times lack the microseconds."""
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
