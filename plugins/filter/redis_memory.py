"""Filters for the default of maxmemory: a fraction of the memory limit that the server's container really has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.kube.pods import Object, annotations_of
from ..module_utils.redis.topology import Node
from ..plugin_utils.quantities import quantity
from .pod_template import merge_pod

MEMORY_SHARE = "rolecall.dev/memory-share"


def redis_with_default_maxmemory(statefulset: Object, share: float) -> Object:
    """Set DEFAULT_MAXMEMORY, which a server starts with, from the memory limit in the merged pod template.

    The template's checksum does not change, because it already covers that limit.

    Args:
        statefulset: A shard's StatefulSet manifest.
        share: The fraction of the memory limit to use.
    """
    template = statefulset["spec"]["template"]
    limit = _limit(template["spec"])
    variable = {"name": "DEFAULT_MAXMEMORY"} | ({"value": str(int(limit * share))} if limit else {"$patch": "delete"})
    patch = {
        "metadata": {"annotations": {MEMORY_SHARE: str(share)}},
        "spec": {"containers": [{"name": "server", "env": [variable]}]},
    }
    return {**statefulset, "spec": {**statefulset["spec"], "template": merge_pod(template, patch)}}


def redis_with_maxmemory(members: Sequence[Node], pods: Sequence[Object], settings: Object) -> list[Node]:
    """Add maxmemory to the `wanted_settings` of each member, unless spec.config sets it.

    A pod's limit may differ from its template's, because of a LimitRange, a webhook or a resize. A pod without the
    annotation started with an older default and keeps it, because lowering maxmemory might evict keys.

    Args:
        members: The result of `redis_with_settings`.
        settings: The result of `redis_settings`.
    """
    if "maxmemory" in (line.split()[0].lower() for line in settings.get("lines", [])):
        return list(members)
    wanted = {
        pod["metadata"]["name"]: {"maxmemory": str(int(_limit(pod["spec"]) * float(annotations_of(pod)[MEMORY_SHARE])))}
        for pod in pods
        if MEMORY_SHARE in annotations_of(pod)
    }
    return [each | {"wanted_settings": each["wanted_settings"] | wanted.get(each["pod"], {})} for each in members]


def _limit(pod_spec: Object) -> int:
    """Return the memory limit in bytes: the server container's, or else the whole pod's. 0 means no limit."""
    (server,) = (each for each in pod_spec["containers"] if each["name"] == "server")
    limits = (((part.get("resources") or {}).get("limits") or {}).get("memory") for part in (server, pod_spec))
    return int(quantity(next(filter(None, limits), 0)))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (redis_with_default_maxmemory, redis_with_maxmemory)}
