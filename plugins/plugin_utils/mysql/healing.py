"""Finds the instances of a MySQLCluster that need healing. None is named if that could erase the last copy of data."""

from __future__ import annotations

from ...module_utils.mysql.client import Node
from ...module_utils.mysql.group import Group, clone_state, receiver, reference
from ..cordons import can_move


def is_kept(group: Group) -> bool:
    """Whether there is a primary whose volume stays, so that no other instance's data is needed."""
    return bool(group.primary and group.primary["volume"] == "bound" and not group.primary["terminating"])


def is_damaged(group: Group, node: Node) -> bool:
    """A crash counts only with a pod template that has worked, since a wrong image also fails on the files."""
    has_worked = any(each["has_been_ready"] and each["template"] == node["template"] for each in group.nodes)
    return bool(node["damaged"] and (has_worked or node["outdated"]) and not node["restarting"])


def writable_replicas(group: Group) -> list[Node]:
    """Returns the servers that take writes although they are not the primary. A clone needs super_read_only off."""
    return [
        reference(node) | {"uid": node["uid"]}
        for node in (group.others if group.primary else [])
        if node["reachable"] and not node["super_read_only"]
        if not (node["read_only"] and (clone_state(node) == "In Progress" or group.needs_clone(node)))
    ]


def unfenced_pods(group: Group) -> list[Node]:
    """Returns the replaced primaries that may still run, and that the operator cannot reach to disconnect clients."""
    return [
        {key: node[key] for key in ("pod", "uid")}
        for node in (group.others if group.primary else [])
        if node["label"] == "primary" and not (node["reachable"] or node["stopped"] or node["terminating"])
    ]


def unattached_nodes(group: Group) -> list[Node]:
    nodes = (node for node in group.others if group.can_follow(node) and not node["terminating"])
    return [reference(node) for node in nodes if not group.is_attached(node)]


def empty_nodes(group: Group) -> list[Node]:
    """One at a time, because a donor refuses a second clone."""
    if any(clone_state(node) == "In Progress" for node in group.answered):
        return []
    return [reference(node) for node in group.others if group.needs_clone(node) and not node["terminating"]][:1]


def nodes_to_isolate(group: Group) -> list[Node]:
    return [
        reference(node) | {"why": why}
        for node in group.others
        if (why := group.why_diverged(node)) and (receiver(node) != "off" or node["label"] != "diverged")
    ]


def role_of(group: Group, node: Node, max_lag: float) -> str:
    if node is group.primary:
        return "primary"
    if not (node["reachable"] and group.primary):
        return "unknown"
    if group.why_diverged(node):
        return "diverged"
    if clone_state(node) or group.needs_clone(node):
        return "cloning"
    return "replica" if group.is_in_sync(node, max_lag) else "behind"


def mislabelled_pods(group: Group, max_lag: float) -> list[Node]:
    """Returns the pods with the `label` that each should have. A silent one stays a replica while it is connected."""
    if not group.primary:
        return []
    wanted = []
    for node in (node for node in group.nodes if node["uid"] and not node["terminating"]):
        label = role_of(group, node, max_lag)
        if label == "unknown":
            is_connected = node["pod"] in group.primary["replicas"].values() and not node["stopped"]
            label = "behind" if node["label"] == "replica" and not is_connected else node["label"]
            label = "behind" if node["label"] == "primary" and node["stopped"] else label
        if label != node["label"]:
            was_primary = node["label"] == "primary" and node["reachable"] and node["super_read_only"]
            wanted.append(reference(node) | {"label": label, "was_primary": was_primary})
    return wanted


def useless_instances(group: Group, keep_seconds: int) -> list[Node]:
    """Returns the instances to replace. A volume is kept if it may have something that the primary lacks."""
    found = []
    for node in group.others if is_kept(group) else []:
        why, keep = group.why_diverged(node), keep_seconds
        if node["lost"]:
            why = f"is on the lost Kubernetes node {node['host']}"
        elif is_damaged(group, node):
            why = "cannot start on its damaged files"
        elif not why and group.is_too_far_behind(node):
            why, keep = "lacks transactions that the primary's binary logs no longer have", 0
        if why:
            found.append({"pod": node["pod"], "why": f"{node['pod']} {why}", "keep_seconds": keep})
    return found


def movable_instances(group: Group) -> list[Node]:
    nodes = group.others if is_kept(group) else []
    return [{key: node[key] for key in ("pod", "cordoned")} for node in nodes if can_move(node) and not node["lost"]]


def broken_pods(group: Group) -> list[Node]:
    """Returns the pods that only a new pod can cure. Being slow or not ready is never enough."""
    nodes = (node for node in group.others if node["uid"] and not (node["terminating"] or node["lost"]))
    broken = [
        {"pod": node["pod"], "uid": node["uid"], "why": why} for node in nodes if (why := _why_restart(group, node))
    ]
    # One at a time, because they may be the replicas that acknowledge commits.
    serving = [each for each in broken if each["why"] == _PVC_DELETED]
    return [each for each in broken if each not in serving[1:]]


_PVC_DELETED = "its PVC was deleted"


def _why_restart(group: Group, node: Node) -> str | None:
    if node["volume"] == "deleted":
        return _PVC_DELETED if is_kept(group) else None
    if node["restarting"] or is_damaged(group, node):
        return None
    if not node["ip"]:
        return node["stuck"] or ("it is outdated and not running" if node["outdated"] else None)
    primary, link = group.primary, node.get("source") or {}
    if node["outdated"] and link.get("receive_errno") and primary and node["version"] != primary["version"]:
        return "it is outdated, and cannot follow a primary of another version"
    has_worked = any(each["has_been_ready"] and each["template"] == node["template"] for each in group.nodes)
    if node["outdated"] and node["stopped"] and not has_worked and is_kept(group):
        return "it is outdated, and no pod with its template has ever been ready"
    return None
