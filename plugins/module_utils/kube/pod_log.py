"""Reads the log of a store's server after a crash."""

from __future__ import annotations

from .pod_network import api_settings

LINES, BYTES = 3000, 2**20


def crash_log(namespace: str, pod: str, previous: bool, timeout: float) -> str:
    """The end of the log, or "" if it cannot be read. It may quote stored data, so no module may return it.

    The termination message in the pod's status is not enough: it has only the last 2 KiB, and a stack trace pushes the
    cause out of those.
    """
    from kubernetes import client

    from .api import ApiError, below, request

    options = {"container": "server", "previous": previous, "tailLines": LINES, "limitBytes": BYTES}
    path = below("/api/v1/namespaces", namespace, "pods", pod, "log")
    try:
        with client.ApiClient(api_settings()) as api:
            return request(api, "read a log", "GET", path, None, timeout, **options).decode(errors="replace")
    except ApiError:
        return ""
