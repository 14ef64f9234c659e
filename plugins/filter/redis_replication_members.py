"""Filters that read the Kubernetes objects of a Redis: its size, its members, and the pod that its Service selects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.crashes import has_been_ready
from ..module_utils.kube.pods import (
    ROLE_LABEL,
    Object,
    address_of,
    annotations_of,
    condition,
    is_ready,
    not_terminating,
    pod_name_of,
    selected_pod,
    timestamp,
)
from ..module_utils.redis.topology import Node

_VOLUMES = "rolecall.dev/volumes"
_MOST_PODS = 10  # An ordinal has one digit.


def redis_replication_layout(statefulsets: Sequence[Object], pvcs: Sequence[Object], spec: Object) -> list[Object]:
    """Return the number of `pods` and the volume `size` of the StatefulSet, as the only entry of a list.

    It has the pods that the spec asks for, plus any others that may still hold data. While every PVC is being
    deleted, it gets a temporary replica to receive the data.
    """
    existing = [each["spec"] for each in filter(not_terminating, statefulsets)]
    pods = [spec["instances"], *(each["replicas"] for each in existing)]
    pods += [_ordinal(pvc) + 1 for pvc in filter(not_terminating, pvcs)]
    if existing and not any(map(not_terminating, pvcs)):
        pods += [min(_ordinal(pvc) + 2, _MOST_PODS) for pvc in pvcs]
    # A volumeClaimTemplate is immutable, so keep its size. The PVCs themselves are expanded instead.
    sizes = (each["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] for each in existing)
    return [{"pods": max(pods), "size": next(sizes, spec["storage"]["size"])}]


def redis_selected_pod(services: Sequence[Object], name: str, volumes: str) -> str | None:
    """Return the pod to which the clients' Service sends its traffic, or null.

    Args:
        services: The store's Services.
        name: The name of the Redis.
        volumes: Names the store's data. A pod that was selected for other data, as before a restore, does not count.
    """
    named = (each for each in services if each["metadata"]["name"] == name)
    return selected_pod(next((each for each in named if annotations_of(each).get(_VOLUMES) == volumes), None))


def redis_replication_members(
    members: Sequence[Node], pods: Sequence[Object], pvcs: Sequence[Object], now: float
) -> list[Node]:
    """Add what only a Redis needs to each member.

    That is its `ordinal`, its role `label`, the `volume_id`, the time that it was `ready_until`, the time that a
    ready pod is `ready_since`, and the `ip` of a terminating pod too.

    Args:
        members: The result of `redis_members`.
    """
    pod_named = {pod["metadata"]["name"]: pod for pod in pods}
    volume_of = {pod_name_of(pvc): pvc["metadata"]["uid"] for pvc in pvcs}
    return [
        member
        | {
            "ordinal": int(member["pod"].rpartition("-")[2]),
            "ip": address_of(pod := pod_named.get(member["pod"])),
            "label": pod["metadata"]["labels"].get(ROLE_LABEL) if pod else None,
            "volume_id": volume_of.get(member["pod"]),
            "ready_until": _ready_until(pod, now) if pod else 0,
            "ready_since": timestamp(condition(pod, "Ready")["lastTransitionTime"]) if pod and is_ready(pod) else 0,
        }
        for member in members
    ]


def redis_with_selection(members: Sequence[Node], pod: str | None) -> list[Node]:
    """Add `in_service` to each member.

    Args:
        members: The result of `redis_replication_members`.
        pod: The pod that the clients' Service selects.
    """
    return [member | {"in_service": member["pod"] == pod} for member in members]


def _ready_until(pod: Object, now: float) -> float:
    """A pod that has never been ready stands for the one before it, which may have served until it was replaced."""
    if is_ready(pod):
        return now
    changed = condition(pod, "Ready")["lastTransitionTime"] if has_been_ready(pod) else None
    return timestamp(changed or pod["metadata"]["creationTimestamp"])


def _ordinal(item: Object) -> int:
    return int(item["metadata"]["name"].rpartition("-")[2])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_replication_layout, redis_replication_members, redis_selected_pod, redis_with_selection)
        return {function.__name__: function for function in functions}
