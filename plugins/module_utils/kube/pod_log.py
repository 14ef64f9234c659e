"""Reads the log of a store's server after a crash."""

from __future__ import annotations

from .pod_network import api_settings

LINES, BYTES = 3000, 2**20


def crash_log(namespace: str, pod: str, previous: bool, timeout: float) -> str:
    """The end of the log, or "" if it cannot be read. It may quote stored data, so no module may return it.

    The termination message in the pod's status is not enough: it has only the last 2 KiB, and a stack trace pushes the
    cause out of those.
    """
    import urllib3
    from kubernetes import client

    options = {"container": "server", "previous": previous, "tail_lines": LINES, "limit_bytes": BYTES}
    try:
        with client.ApiClient(api_settings()) as api:
            reply = client.CoreV1Api(api).read_namespaced_pod_log(
                pod, namespace, **options, _preload_content=False, _request_timeout=(timeout, timeout)
            )
            return str(reply.data.decode(errors="replace")) if reply.status == 200 else ""
    except (client.ApiException, urllib3.exceptions.HTTPError):
        return ""
