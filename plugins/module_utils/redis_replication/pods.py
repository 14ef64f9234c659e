"""How the pods of a Redis are named, labelled and selected."""

from __future__ import annotations

from ..kube.pods import Object, server

LABEL = "redis-replication"  # not `redis`, which the Services of Bitnami's chart select
POD_NAME = r"(.+)-redis-\d"
ROLE_LABEL = "rolecall.dev/role"


def address_of(pod: Object | None) -> str | None:
    """The IP address of a running server. A terminating pod counts, because a primary serves until it is replaced."""
    is_running = pod and "running" in server(pod).get("state", {})
    return pod["status"].get("podIP") if pod and is_running else None


def selected_pod(service: Object | None) -> str | None:
    """The pod to which the clients' Service sends its traffic."""
    selector = service["spec"].get("selector") if service else None
    return (selector or {}).get("statefulset.kubernetes.io/pod-name")
