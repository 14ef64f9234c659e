"""The filters for roles/store/tasks/read_cordons.yml, which finds the pods that a node drain affects."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object, annotations_of, condition, node_of, not_terminating, pod_name_of
from ..module_utils.plain import plain
from ..plugin_utils import scheduling
from ..plugin_utils.cordons import CONDITION, Cordon
from ..plugin_utils.quantities import quantity

# The scheduler counts each node under the first rule that it fails, and tests volumes after taints, selectors and
# resources. So these nodes have room for the pod. The wording differs between releases.
_FAILED_ON_VOLUME = re.compile(
    r"(\d+) node\(s\) (?:had volume node affinity conflict|didn't match PersistentVolume's node affinity)"
)
_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


def may_be_drained(pods: list[Object], nodes: list[Object] | None, cr: Object) -> bool:
    """Whether a drain may be under way. Otherwise a run need not read nodes and volumes, since an eviction starts one.

    Args:
        nodes: The nodes of the store, or null if this run has not read them.
    """
    return bool(
        condition(cr, CONDITION) or any(map(scheduling.is_cordoned, nodes or [])) or any(map(_is_unschedulable, pods))
    )


def volume_names(pvcs: list[Object]) -> list[str]:
    """The names of the PersistentVolumes that the PVCs are bound to."""
    return [pvc["spec"]["volumeName"] for pvc in pvcs if pvc["spec"].get("volumeName")]


def kinds_to_list(pods: list[Object], pvcs: list[Object], volumes: list[Object]) -> list[Object]:
    """The cluster-wide lists that `cordons` needs. They can be long, so there are none unless a pod may have to move.

    Args:
        volumes: The PersistentVolumes of those PVCs.

    Returns:
        Terms for the lookup rolecall.ops.objects.
    """
    local = _local_volumes(pvcs, volumes)
    waiting = [
        local[pod["metadata"]["name"]] for pod in pods if pod["metadata"]["name"] in local and _is_unschedulable(pod)
    ]
    kinds = {"Node": bool(waiting), "PersistentVolume": not all(map(_is_made_on_demand, waiting))}
    return [{"kind": kind} for kind, is_needed in kinds.items() if is_needed]


def cordons(pods: list[Object], pvcs: list[Object], found: list[Object]) -> Object:
    """Finds the pods that are on a cordoned node, and those that cannot start because their volume is.

    Args:
        found: The store's nodes and PersistentVolumes, and the lists that `kinds_to_list` has named.

    Returns:
        The fact store_cordons.
        local: The names of the pods whose volume is tied to one node.
        pods: By the name of each pod that a cordon affects, the keys `cordoned` (the node's name), `pinned` (the volume
            is tied to it), `stranded` (the pod is Pending for that reason) and `obstacle` (why a new volume would not
            help, or null).
    """
    pods, found = plain(pods), plain(found)
    nodes, volumes = (
        list({item["metadata"]["name"]: item for item in found if item["kind"] == kind}.values())
        for kind in ("Node", "PersistentVolume")
    )
    local = _local_volumes(pvcs, volumes)
    cordoned = {node["metadata"]["name"] for node in nodes if scheduling.is_cordoned(node)}
    by_name = {pod["metadata"]["name"]: pod for pod in pods}
    affected: dict[str, Cordon] = {}
    for name in sorted(by_name.keys() | local.keys()):
        pod, volume = by_name.get(name), local.get(name)
        homes = [node["metadata"]["name"] for node in nodes if volume and scheduling.can_mount(node, volume)]
        home = homes[0] if len(homes) == 1 else None
        if (host := node_of(pod, None) or home) not in cordoned:
            continue
        stranded = bool(home and pod and _is_unschedulable(pod))
        obstacle = _obstacle(pod, volume, pods, nodes, volumes) if pod and volume and stranded else None
        affected[name] = {"cordoned": host, "pinned": bool(home), "stranded": stranded, "obstacle": obstacle}
    return {"local": sorted(local), "pods": affected}


def free_nodes(pods: list[Object], nodes: list[Object]) -> list[str]:
    """The names of the nodes that have none of a store's pods, and whose taints and labels would allow one.

    Args:
        nodes: All nodes of the cluster.
    """
    pods, nodes = plain(pods), plain(nodes)
    used = {node_of(pod, None) for pod in pods}
    return [
        node["metadata"]["name"]
        for node in nodes
        if pods and node["metadata"]["name"] not in used
        if scheduling.admits(node, pods[0]) and scheduling.suits_peers(node, pods[0], pods, nodes)
    ]


def _obstacle(
    pod: Object, volume: Object, peers: list[Object], nodes: list[Object], volumes: list[Object]
) -> str | None:
    """Returns why the pod could not run on another node with a new volume, or None if it could."""
    admitting = [node for node in nodes if scheduling.admits(node, pod)]
    if not admitting:
        return "no other node is ready, uncordoned and allowed by the pod's tolerations and node affinity"
    suitable = [node for node in admitting if scheduling.suits_peers(node, pod, peers, nodes)]
    if not suitable:
        return "its pod affinity or topology spread constraints allow no other node"
    if not _is_made_on_demand(volume):
        spare = [each for each in volumes if _can_stand_in(each, volume)]
        suitable = [node for node in suitable if any(scheduling.can_mount(node, each) for each in spare)]
        if not suitable:
            return "no other suitable node has a free PersistentVolume of its class and size"
    # The scheduler does not say which nodes have room. One of them is suitable if they outnumber the unsuitable ones.
    said = condition(pod, "PodScheduled").get("message", "").partition(" preemption:")[0].rstrip(".")
    with_room = int(match[1]) if (match := _FAILED_ON_VOLUME.search(said)) else 0
    return None if with_room > len(admitting) - len(suitable) else f"no suitable node is known to have room ({said})"


def _local_volumes(pvcs: list[Object], volumes: list[Object]) -> dict[str, Object]:
    """Returns each node-local volume by the name of its pod."""
    local = {volume["metadata"]["name"]: volume for volume in volumes if scheduling.is_node_local(volume)}
    in_use = [pvc for pvc in pvcs if pvc["metadata"].get("labels", {}).get("app.kubernetes.io/component") != "replaced"]
    return {
        pod_name_of(pvc): local[pvc["spec"]["volumeName"]] for pvc in in_use if pvc["spec"].get("volumeName") in local
    }


def _is_unschedulable(pod: Object) -> bool:
    is_waiting = not_terminating(pod) and "nodeName" not in pod["spec"]
    return is_waiting and condition(pod, "PodScheduled").get("reason") == "Unschedulable"


def _is_made_on_demand(volume: Object) -> bool:
    """The static provisioner for local disks signs its volumes too, but creates none for a new PVC."""
    provisioner = annotations_of(volume).get(_PROVISIONED_BY)
    return bool(provisioner and not provisioner.startswith("local-volume-provisioner"))


def _can_stand_in(spare: Object, volume: Object) -> bool:
    is_free = spare.get("status", {}).get("phase") == "Available" and "claimRef" not in spare["spec"]
    same_class = spare["spec"].get("storageClassName") == volume["spec"].get("storageClassName")
    return is_free and same_class and _size(spare) >= _size(volume)


def _size(volume: Object) -> int:
    return int(quantity(volume["spec"]["capacity"]["storage"]))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (may_be_drained, volume_names, kinds_to_list, cordons, free_nodes)
        return {function.__name__: function for function in functions}
