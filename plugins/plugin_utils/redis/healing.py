"""The steps that bring a damaged cluster back. Each is empty unless it is both needed and safe. None erases data."""

from __future__ import annotations

from typing import Any

from ...module_utils.redis.cluster_state import Survey, acquainted, is_blank, owners, release, target
from ...module_utils.redis.topology import Node, slots_of, to_ranges


def meetings(survey: Survey) -> list[Node]:
    # A new cluster gets its slots first, because a node accepts its config epoch only while it is alone.
    if survey.can_form() or (survey.unowned and not survey.complete) or acquainted(survey.answered):
        return []
    return [target(node) for node in survey.answered]


def attachments(survey: Survey) -> list[Node]:
    """Only a node with nothing of its own to lose is attached, and only when its shard has exactly one master."""
    return [
        target(node) | {"master_id": head["id"]}
        for shard in survey.shards
        if (head := survey.head(shard))
        for node in shard
        if node["reachable"] and node is not head and (is_blank(node) or survey.is_stray(node))
    ]


def promotions(survey: Survey) -> list[Node]:
    """The best replica of each master that is certainly gone: each pod of its shard is another node, or is damaged.

    Not while a pod of the shard loads its data, as it may have a write that the others lack.
    """
    masters = {entry["id"] for node in survey.answered for entry in node["view"] if entry["slots"]}
    has_majority = 2 * len(owners(survey.nodes)) > len(masters)
    promoted = []
    for shard in survey.shards:
        known = all(not node["loading"] if node["reachable"] else _is_down_with_damage(survey, node) for node in shard)
        heirs = survey.heirs(shard)
        if known and heirs and not owners(shard) and not any(map(survey.has_live_rival, heirs)):
            best = max(heirs, key=lambda node: node["offset"])
            promoted.append(target(best) | {"mode": "force" if has_majority else "takeover"})
    return promoted


def evacuations(survey: Survey) -> list[Node]:
    """A planned failover for each master whose volume claim was deleted, as its data would end with its pod."""
    if any(node["open_slots"] for node in survey.answered):
        return []
    failovers = []
    for shard in survey.shards:
        head = survey.head(shard)
        if head and head["slots"] and head["volume"] == "deleted" and not head["busy"]:
            followers = [node for node in shard if node["reachable"] and node["master_id"] == head["id"]]
            able = [node for node in followers if node["link_up"] and node["volume"] == "bound" and not node["busy"]]
            if able and survey.has_majority_for(shard):
                failovers.append(target(min(able, key=lambda node: node["leaving"])) | {"mode": "planned"})
    return failovers


def ghosts(survey: Survey) -> list[str]:
    """Not before it has no slot and no follower: a replica whose master is forgotten cannot win an election.

    Nor while a slot is open, since forgetting a node erases the markers that name it.
    """
    if any(node["open_slots"] for node in survey.answered):
        return []
    needed = {entry["id"] for entry in survey.outsiders if entry["slots"]}
    needed |= {node["master_id"] for node in survey.answered}
    return sorted({entry["id"] for entry in survey.outsiders} - needed)


def fresh_start(survey: Survey) -> dict[str, Any]:
    """With consent: who serves the lost slots, empty. The next reshard evens them out."""
    if not (lost := survey.lost()) or not acquainted(survey.nodes):
        return {"promote": [], "claim": []}
    empty_replicas = {
        node["master_id"]: node
        for node in survey.nodes
        if slots_of(entry for entry in survey.outsiders if entry["id"] == node["master_id"]) & lost
    }
    if empty_replicas:
        return {"promote": [target(node) | {"mode": "takeover"} for node in empty_replicas.values()], "claim": []}
    bereft = [node for shard in survey.shards if not owners(shard) for node in shard if is_blank(node)]
    return {
        "promote": [],
        "claim": [target(node) | {"slots": to_ranges(lost)} for node in (bereft or owners(survey.nodes))[:1]],
    }


def replacements(survey: Survey) -> list[Node]:
    """Pods that serve nobody and will not get better by themselves. `wipe` takes the volume too."""
    replaced = []
    for shard in survey.shards:
        for node in shard:
            if not node["uid"] or node.get("slots") or node["gone"]:
                continue
            wipe = _why_wipe(survey, shard, node)
            if why := wipe or _why_restart(survey, shard, node):
                step = {"pod": node["pod"], "uid": node["uid"], "why": why}
                replaced.append(step | {"wipe": bool(wipe), "force": bool(wipe) and node["lost"]})
    return replaced


def is_dispensable(survey: Survey, shard: list[Node]) -> bool:
    """Whether the pods of the shard that do not answer can have no data that is needed."""
    if owners(shard):
        return survey.has_data(shard)
    return not (survey.unserved or any(node["open_slots"] for node in survey.answered))


def _why_wipe(survey: Survey, shard: list[Node], node: Node) -> str | None:
    """Why the pod needs a new volume. Each reason needs another pod that is seen to have the data."""
    backed = survey.has_data(shard)
    if node["lost"] and backed and survey.has_majority_for(shard):
        return f"its node {node['host']} is gone"
    if _is_out_of_reach(node):
        return None
    if backed and node["data_too_new"]:
        return "its data was written by a newer version"
    if _is_down_with_damage(survey, node) and is_dispensable(survey, shard):
        return f"its {node['damage']['file']} is damaged"
    if backed and node["volume"] == "deleted":
        return "its volume claim was deleted"
    serving = any(owner["ready"] and owner["state"] == "ok" for owner in owners(shard))
    if serving and node["crowded_out"] and _shares_host(shard, node):
        return f"its volume is on {node['host']} with another of its shard, and there is now a node without one"
    if node is shard[0] and not node["leaving"] and not survey.unserved and all(map(survey.is_stray, shard)):
        return "its shard has no master, as all its pods follow another shard's"
    return None


def _why_restart(survey: Survey, shard: list[Node], node: Node) -> str | None:
    """Why the pod must be made anew on its volume. That a running server is silent or not ready is no reason."""
    if _is_out_of_reach(node) or survey.is_damaged(node) or node["restarting"]:
        return None
    if not node["ip"]:
        return node["stuck"] or ("it is outdated and does not run" if node["outdated"] else None)
    if node["ready"] or node["busy"] or node["login_refused"] or node.get("loading"):
        return None
    backed = survey.has_data(shard)
    if backed and _dials_old_address(node):
        return "it dials an address that its master has left"
    if not node["outdated"]:
        return None
    if backed and node["reachable"] and not node["link_up"] and any(_is_newer(each, node) for each in owners(shard)):
        return "it is outdated, and cannot copy the data of its newer master"
    proven = any(other["has_been_ready"] and other["template"] == node["template"] for other in survey.nodes)
    if not proven and not node.get("syncing") and (backed or not node["reachable"]):
        return "it is outdated, and no pod has been ready with its template"
    return None


def _is_out_of_reach(node: Node) -> bool:
    return bool(node["terminating"] or (node["lost"] and node["scheduled"]))


def _is_down_with_damage(survey: Survey, node: Node) -> bool:
    """Not while the kubelet tries it again, as a person may just have repaired it."""
    return survey.is_damaged(node) and not node["ip"]


def _is_newer(master: Node, replica: Node) -> bool:
    return release(master)[:3] > release(replica)[:3]


def _dials_old_address(node: Node) -> bool:
    """A replica that hears of its master's new address from a third node notes it, and dials the old one for ever."""
    if not node.get("master_ip") or node["link_up"]:
        return False
    return any(
        entry["id"] == node["master_id"] and entry["answering"] and entry["ip"] != node["master_ip"]
        for entry in node["view"]
    )


def _shares_host(shard: list[Node], node: Node) -> bool:
    """Pods double up while nodes are few. With local volumes, one of them cannot restart once there are more."""
    return node["volume"] == "bound" and any(other["ready"] and other["host"] == node["host"] for other in shard)
