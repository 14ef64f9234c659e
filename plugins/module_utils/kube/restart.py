"""Stops a store's pod, so that its StatefulSet creates it again."""

from __future__ import annotations

from http import HTTPStatus

from .api import ApiError, Namespace
from .pods import Object


def current_pod(namespace: Namespace, name: str, uid: str) -> Object | None:
    """Returns the pod, or None if it is gone or a newer pod has its name."""
    pod = namespace.pod(name)
    return pod if pod and pod["metadata"]["uid"] == uid else None


def restart_pod(namespace: Namespace, name: str, uid: str, *, evict: bool, force: bool = False) -> Object:
    """Evicts or deletes the pod, and returns the module's result: `changed`, and `deferred` if it has to wait.

    Evict a pod that serves. Only an eviction respects the PodDisruptionBudget, and so a node drain that is stopping
    another pod at this moment. Delete a pod that does not serve, because the budget may forbid its eviction forever.
    """
    try:
        return {"changed": namespace.evict_pod(name, uid) if evict else namespace.delete_pod(name, uid, force)}
    except ApiError as error:
        if evict and error.status == HTTPStatus.TOO_MANY_REQUESTS:
            return {"changed": False, "deferred": "the disruption budget does not allow it"}
        raise
