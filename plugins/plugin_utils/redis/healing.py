"""Finds the nodes and pods that need healing. None is named if healing it could erase the last copy of any data."""

from __future__ import annotations

from ...module_utils.redis.cluster_state import (
    ClusterState,
    fully_meshed,
    is_empty_master,
    node_ref,
    slot_owners,
    version_key,
)
from ...module_utils.redis.topology import Node, slots_of, to_bits, to_ranges


def nodes_to_meet(cluster: ClusterState) -> list[Node]:
    """Return the nodes to introduce with CLUSTER MEET, if any does not know another's current address."""
    # A new cluster gets its slots first, because a node accepts its config epoch only while it is alone.
    if cluster.can_form() or (cluster.unowned and not cluster.all_answered) or fully_meshed(cluster.answered):
        return []
    return [node_ref(node) for node in cluster.answered]


def replicas_to_attach(cluster: ClusterState) -> list[Node]:
    """Return the nodes to attach to their shard's only master. A node with data that is needed is never attached."""
    return [
        node_ref(node) | {"master_id": master["id"]}
        for shard in cluster.shards
        if (master := cluster.master_of(shard))
        for node in shard
        if node["reachable"] and node is not master and (is_empty_master(node) or cluster.follows_wrong_master(node))
    ]


def promotions(cluster: ClusterState) -> list[Node]:
    """Return a failover to the most up-to-date replica of each master that is certainly gone.

    That is certain when every pod of the shard either answers with another node ID or is damaged. Wait while a pod of
    the shard is loading its data, because it may have a write that the others lack.
    """
    masters = {entry["id"] for node in cluster.answered for entry in node["view"] if entry["slots"]}
    has_majority = 2 * len(slot_owners(cluster.nodes)) > len(masters)
    promoted = []
    for shard in cluster.shards:
        known = all(not node["loading"] if node["reachable"] else _is_down_with_damage(cluster, node) for node in shard)
        candidates = cluster.failover_candidates(shard)
        if known and candidates and not slot_owners(shard) and not any(map(cluster.has_live_competitor, candidates)):
            best = max(candidates, key=lambda node: node["offset"])
            promoted.append(node_ref(best) | {"mode": "force" if has_majority else "takeover"})
    return promoted


def pvc_deletion_failovers(cluster: ClusterState) -> list[Node]:
    """Return a planned failover for each master whose PVC was deleted, as its data would vanish with its pod."""
    if any(node["open_slots"] for node in cluster.answered):
        return []
    failovers = []
    for shard in cluster.shards:
        master = cluster.master_of(shard)
        if master and master["slots"] and master["volume"] == "deleted" and not master["busy"]:
            followers = [node for node in shard if node["reachable"] and node["master_id"] == master["id"]]
            able = [node for node in followers if node["link_up"] and node["volume"] == "bound" and not node["busy"]]
            if able and cluster.has_majority_for(shard):
                failovers.append(node_ref(min(able, key=lambda node: node["leaving"])) | {"mode": "planned"})
    return failovers


def stale_node_ids(cluster: ClusterState) -> list[str]:
    """Return the node IDs that belong to no pod and are safe to forget.

    An ID must have no slots and no replica, because a replica whose master is forgotten cannot win an election. No slot
    may be open, because forgetting a node erases the migration markers that name it.
    """
    if any(node["open_slots"] for node in cluster.answered):
        return []
    needed = {entry["id"] for entry in cluster.unmatched_entries if entry["slots"]}
    needed |= {node["master_id"] for node in cluster.answered}
    return sorted({entry["id"] for entry in cluster.unmatched_entries} - needed)


def new_owners_of_lost_slots(cluster: ClusterState) -> list[Node]:
    """Return the nodes that can serve the lost slots empty, if that is accepted. A reshard evens them out later."""
    if not (lost := cluster.lost_slots()) or not fully_meshed(cluster.nodes):
        return []
    empty_replicas = {
        node["master_id"]: node
        for node in cluster.nodes
        if slots_of(entry for entry in cluster.unmatched_entries if entry["id"] == node["master_id"]) & lost
    }
    if empty_replicas:
        return [node_ref(node) | {"mode": "takeover"} for node in empty_replicas.values()]
    ownerless = [node for shard in cluster.shards if not slot_owners(shard) for node in shard if is_empty_master(node)]
    return [node_ref(node) | {"slots": to_ranges(lost)} for node in (ownerless or slot_owners(cluster.nodes))[:1]]


def has_interrupted_move(cluster: ClusterState) -> bool:
    """Return whether some slot is open, and all that is needed to finish or reverse its move is known."""
    opened = to_bits([slot, slot] for node in cluster.answered for slot in node["open_slots"])
    # While a move is being reversed, its slots are open and no master claims them.
    return bool(opened and not cluster.unserved & ~opened and slot_owners(cluster.nodes) and cluster.all_answered)


def replacements(cluster: ClusterState) -> list[Node]:
    """Return the pods to delete, because they serve no slots and will not recover. `wipe` deletes the PVC too."""
    replaced = []
    for shard in cluster.shards:
        for node in shard:
            if not node["uid"] or node.get("slots") or node["gone"]:
                continue
            wipe = _why_wipe(cluster, shard, node)
            if why := wipe or _why_restart(cluster, shard, node):
                step = {"pod": node["pod"], "uid": node["uid"], "why": why}
                replaced.append(step | {"wipe": bool(wipe), "force": bool(wipe) and node["lost"]})
    return replaced


def can_discard_silent_pods(cluster: ClusterState, shard: list[Node]) -> bool:
    """Return whether the shard's unreachable pods certainly hold no data that is needed."""
    if slot_owners(shard):
        return cluster.has_data(shard)
    return not (cluster.unserved or any(node["open_slots"] for node in cluster.answered))


def _why_wipe(cluster: ClusterState, shard: list[Node], node: Node) -> str | None:
    """Return why the pod needs a new volume, or None. Every reason requires that other pods have all its data."""
    master_has_data = cluster.has_data(shard)
    # A shard without slots, such as one that a scale-out has just added.
    holds_nothing = not slot_owners(shard) and not node.get("has_keys") and can_discard_silent_pods(cluster, shard)
    if node["lost"] and (holds_nothing or (master_has_data and cluster.has_majority_for(shard))):
        return f"its Kubernetes node {node['host']} is lost"
    if _is_terminating_or_lost(node):
        return None
    if master_has_data and node["data_too_new"]:
        return "its data was written by a newer version"
    if _is_down_with_damage(cluster, node) and can_discard_silent_pods(cluster, shard):
        return f"its {node['damage']['file']} is damaged"
    if (master_has_data or holds_nothing) and node["volume"] == "deleted":
        return "its PVC was deleted"
    serving = any(owner["ready"] and owner["state"] == "ok" for owner in slot_owners(shard))
    if serving and node["blocked_by_spread"] and _shares_host(shard, node):
        return (
            f"its volume is on Kubernetes node {node['host']}, which also runs another pod of its shard, and "
            "another node is now free. The pod moves and resyncs"
        )
    if (
        node is shard[0]
        and not node["leaving"]
        and not cluster.unserved
        and all(map(cluster.follows_wrong_master, shard))
    ):
        return "its shard has no master: all its pods replicate from another shard"
    return None


def _why_restart(cluster: ClusterState, shard: list[Node], node: Node) -> str | None:
    """Return why the pod must be recreated on its volume, or None. Being slow or not ready is never enough."""
    if _is_terminating_or_lost(node) or cluster.is_damaged(node) or node["restarting"]:
        return None
    if node["volume"] == "deleted":  # the volume would go with the pod, so only `_why_wipe` may decide
        return None
    if not node["ip"]:
        return node["stuck"] or ("it is outdated and not running" if node["outdated"] else None)
    if node["ready"] or node["busy"] or node["login_refused"] or node.get("loading"):
        return None
    master_has_data = cluster.has_data(shard)
    if master_has_data and _connects_to_old_address(node):
        return "it keeps connecting to its master's old address"
    if not node["outdated"]:
        return None
    if (
        master_has_data
        and node["reachable"]
        and not node["link_up"]
        and any(_is_newer(each, node) for each in slot_owners(shard))
    ):
        return "it is outdated, and cannot sync from a master that runs a newer version"
    template_verified = any(
        other["has_been_ready"] and other["template"] == node["template"] for other in cluster.nodes
    )
    if not template_verified and not node.get("syncing") and (master_has_data or not node["reachable"]):
        return "it is outdated, and no pod with its template has ever been ready"
    return None


def _is_terminating_or_lost(node: Node) -> bool:
    return bool(node["terminating"] or (node["lost"] and node["scheduled"]))


def _is_down_with_damage(cluster: ClusterState, node: Node) -> bool:
    """False while the kubelet is trying to start it again, because a person may just have repaired it."""
    return cluster.is_damaged(node) and not node["ip"]


def _is_newer(master: Node, replica: Node) -> bool:
    return version_key(master)[:3] > version_key(replica)[:3]


def _connects_to_old_address(node: Node) -> bool:
    """Detect a replica that connects to its master's old address forever.

    Redis does that when the replica learns the new address through gossip from a third node.
    """
    if not node.get("master_ip") or node["link_up"]:
        return False
    return any(
        entry["id"] == node["master_id"] and entry["answering"] and entry["ip"] != node["master_ip"]
        for entry in node["view"]
    )


def _shares_host(shard: list[Node], node: Node) -> bool:
    """Return whether the pod's volume is on the same Kubernetes node as a ready pod of its shard.

    Pods share a node while there are too few. Once there are more, the spread constraint keeps such a pod from
    restarting next to its local volume.
    """
    return node["volume"] == "bound" and any(other["ready"] and other["host"] == node["host"] for other in shard)
