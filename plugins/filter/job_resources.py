"""Gives each container of a backup or restore Job its requests and limits. A ResourceQuota refuses a pod without."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records, sizes
from ..plugin_utils.quantities import quantity
from .pod_template import merge_pod

MIB = 2**20
GIB = 2**30
# Our commands stream the data, so their memory does not grow with it: see `backup` in docs/internals/performance.md.
_REQUESTS = {"cpu": "50m", "memory": "128Mi"}
_LIMITS = {"cpu": "1", "memory": "256Mi"}
_LARGEST_VALUE = 512 * MIB
_MOST_DISK = 8 * GIB  # GKE Autopilot allows a pod 10 GiB, and gives each other container 1 GiB
_DISK = "ephemeral-storage"


def with_job_resources(job: Object, cluster: Object, copies_values: bool = False) -> Object:
    """Returns a Job in which every container has resources.

    The scratch server, and the store's own programs that run before it, get those of the store's servers. The other
    containers need little. They get a limit only where the store has one, as a namespace that demands limits has
    demanded them of the store too. The container `job` also requests the scratch disk, if that is on the node.

    Args:
        job: The Job's manifest, before backup.podTemplate is merged in.
        cluster: The store's resource. If it is gone, pass {}, and the containers get limits.
        copies_values: Whether the container `job` holds whole values in memory, one at a time.
    """
    result: Object = plain(job)
    pod, store = result["spec"]["template"]["spec"], plain(cluster).get("spec", {})
    server = server_resources(store)
    limits = server.get("limits", {}) if store else _LIMITS
    has_server = False
    for container in pod.get("initContainers", []):
        container["resources"] = _small(limits) if has_server or container["name"] == "prepare" else server
        has_server = has_server or "restartPolicy" in container
    own = next(each for each in pod["containers"] if each["name"] == "job")
    own["resources"] = _small(limits)
    if copies_values and "memory" in limits:
        # A value is held up to three times: as it is received, as it is parsed, and as it is sent.
        largest = min(int(quantity(limits["memory"])) // 2, _LARGEST_VALUE)
        own["resources"]["limits"]["memory"] = _text(int(quantity(_LIMITS["memory"]) + 3 * largest))
    if has_server and any(each["name"] == "scratch" and "emptyDir" in each for each in pod["volumes"]):
        # A server needs room for two copies of its data, so that data takes at most half of its volume.
        volume = int(quantity(sizes.volume_size(store["storage"], records.own_record(cluster))))
        own["resources"]["requests"][_DISK] = _text(min(max(volume // 2, GIB), _MOST_DISK))
        if _DISK in limits:  # the scratch disk counts against the sum of the containers' limits
            own["resources"]["limits"][_DISK] = _text(volume + GIB)
    return result


def server_resources(store: Object) -> Object:
    """spec.resources, with the changes that spec.podTemplate makes to the container `server`."""
    containers = ((store.get("podTemplate") or {}).get("spec") or {}).get("containers")
    named = [each for each in containers if isinstance(each, dict)] if isinstance(containers, list) else []
    changes = next((each.get("resources") or {} for each in named if each.get("name") == "server"), {})
    merged = merge_pod(store.get("resources", {}), changes)
    return {key: merged[key] for key in ("requests", "limits") if merged.get(key)}


def _small(store_limits: Object) -> Object:
    requests = dict(_REQUESTS)
    limits = {name: value for name, value in _LIMITS.items() if name in store_limits}
    if "cpu" in limits:
        limits["cpu"] = min(limits["cpu"], store_limits["cpu"], key=quantity)
        requests["cpu"] = min(requests["cpu"], limits["cpu"], key=quantity)
    if _DISK in store_limits:
        limits[_DISK] = "64Mi"  # for its log
    return {"requests": requests} | ({"limits": limits} if limits else {})


def _text(size: int) -> str:
    return f"{-(-size // MIB)}Mi"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"with_job_resources": with_job_resources}
