"""Finds the pods of a Redis that need healing. None is named if healing it could erase the last copy of the data."""

from __future__ import annotations

from ...module_utils.redis.cluster_state import node_ref, version_key
from ...module_utils.redis.topology import Node
from ..cordons import can_move
from .group import Group


def is_served(group: Group) -> bool:
    """Whether clients use a primary whose volume stays, so that no other pod's data is needed."""
    primary = group.primary
    if not (primary and group.can_be_followed and primary["in_service"]):
        return False
    return primary["volume"] == "bound" and not primary["terminating"]


def unattached_nodes(group: Group) -> list[Node]:
    """Returns the servers that do not follow the primary. A stopping replica is left, and a second primary never is."""
    if not (group.primary and group.can_be_followed and group.primary["in_service"]):
        return []
    return [
        node_ref(node) | {"role": node["role"]}
        for node in group.others
        if node["reachable"] and not node["loading"] and (node["follows"] or [None])[0] != group.primary["ip"]
        if node["role"] == "primary" or not node["terminating"]
    ]


def unfenced_pods(group: Group) -> list[Node]:
    """Returns the replaced primaries that may still run, and that the operator cannot reach to demote.

    One that is busy keeps its pod. Its own fence has queued the commands that shut its clients out.
    """
    return [
        {key: node[key] for key in ("pod", "uid")}
        for node in (group.others if group.primary and group.primary["in_service"] else [])
        if node["label"] == "primary"
        and not (node["reachable"] or node["stopped"] or node["terminating"] or node["busy"])
    ]


def mislabelled_pods(group: Group) -> list[Node]:
    """Returns the pods with the `label` that each should have. A former primary is a replica once it is in sync."""
    wanted = [(group.primary, "primary")] if group.primary and group.primary["in_service"] else []
    wanted += [(node, "replica") for node in group.others if group.is_in_sync(node)]
    return [
        node_ref(node) | {"label": label, "was_primary": node["label"] == "primary"}
        for node, label in wanted
        if node["label"] != label and not node["terminating"]
    ]


def has_silent_replicas(group: Group) -> bool:
    """Whether the primary keeps a link to a silent replica. Its fence pauses writes for that, between runs."""
    return bool(group.silent_links)


def movable_pods(group: Group) -> list[Node]:
    nodes = group.others if is_served(group) else []
    return [{key: node[key] for key in ("pod", "uid", "cordoned")} for node in nodes if can_move(node)]


def replacements(group: Group) -> list[Node]:
    """Returns the pods to delete, because they will not recover. `wipe` deletes the PVC too."""
    replaced = []
    for node in (node for node in group.others if node["uid"] and not node["gone"]):
        wipe = _why_wipe(group, node) if is_served(group) and node.get("role") != "primary" else None
        if why := wipe or _why_restart(group, node):
            step = {"pod": node["pod"], "uid": node["uid"], "why": why}
            replaced.append(step | {"wipe": bool(wipe), "force": bool(wipe) and node["lost"]})
    return replaced


def _why_wipe(group: Group, node: Node) -> str | None:
    if node["lost"]:
        return f"its Kubernetes node {node['host']} is lost"
    if node["terminating"]:
        return None
    if node["data_too_new"]:
        return "its data was written by a newer version"
    if not node["reachable"] and group.is_damaged(node):
        return f"its {node['damage']['file']} is damaged"
    if node["volume"] == "deleted" and not node["leaving"]:
        return "its PVC was deleted"
    if node["blocked_by_spread"] and any(each is not node and each["host"] == node["host"] for each in group.nodes):
        return (
            f"its volume is on Kubernetes node {node['host']}, which runs another of the pods, and another node is free"
        )
    return None


def _why_restart(group: Group, node: Node) -> str | None:
    """Returns why the pod must be recreated on its volume, or None. Being slow or not ready is never enough."""
    if (
        node["terminating"]
        or node["lost"]
        or node["restarting"]
        or node["volume"] == "deleted"
        or group.is_damaged(node)
    ):
        return None
    if not node["ip"]:
        return node["stuck"] or ("it is outdated and not running" if node["outdated"] else None)
    is_working = node["ready"] or node["busy"] or node["login_refused"] or node.get("loading")
    if is_working or not (node["outdated"] and group.primary and is_served(group)):
        return None
    if node["reachable"] and not node["link_up"] and version_key(group.primary) > version_key(node):
        return "it is outdated, and cannot sync from a primary that runs a newer version"
    has_worked = any(each["has_been_ready"] and each["template"] == node["template"] for each in group.nodes)
    if not has_worked and not node.get("syncing"):
        return "it is outdated, and no pod with its template has ever been ready"
    return None
