"""The steps that bring a damaged cluster back. Each is empty unless it is both needed and safe. None erases data."""

from __future__ import annotations

from typing import Any

from .redis_survey import Survey, acquainted, is_blank, owners, target
from .redis_topology import Node, slots_of, to_ranges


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
    """The best replica of each master that is certainly gone: every pod of its shard answers, and none is it."""
    masters = {entry["id"] for node in survey.answered for entry in node["view"] if entry["slots"]}
    has_majority = 2 * len(owners(survey.nodes)) > len(masters)
    promoted = []
    for shard in survey.shards:
        if all(node["reachable"] for node in shard) and not owners(shard) and (heirs := survey.heirs(shard)):
            best = max(heirs, key=lambda node: node["offset"])
            promoted.append(target(best) | {"mode": "force" if has_majority else "takeover"})
    return promoted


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
        backed = any(owner["ready"] and owner["state"] == "ok" for owner in owners(shard))
        for node in shard:
            if not node["uid"] or node.get("slots") or node["gone"]:
                continue
            why, wipe = _why_replace(survey, shard, node, backed)
            if why:
                replaced.append(
                    {"pod": node["pod"], "uid": node["uid"], "why": why, "wipe": wipe, "force": wipe and node["lost"]}
                )
    return replaced


def _why_replace(survey: Survey, shard: list[Node], node: Node, backed: bool) -> tuple[str | None, bool]:
    """`backed` means that another pod of the shard serves its data."""
    if node["lost"] and backed:
        return f"its node {node['host']} is gone", True
    if node["terminating"] or (node["lost"] and node["scheduled"]):
        return None, False
    if backed and node["data_too_new"]:
        return "its data was written by a newer version", True
    if backed and node["volume"] == "deleted":
        return "its volume claim was deleted", True
    if backed and node["crowded_out"] and _shares_host(shard, node):
        return f"its volume is on {node['host']} with another of its shard, and there is now a node without one", True
    if node is shard[0] and not node["leaving"] and not survey.unserved and all(map(survey.is_stray, shard)):
        return "its shard has no master, as all its pods follow another shard's", True
    if node["stuck"]:
        return node["stuck"], False
    if backed and _dials_old_address(node):
        return "it dials an address that its master has left", False
    if node["outdated"] and not node["ready"] and (backed or not node["reachable"]):
        return "it is outdated and does not serve", False
    return None, False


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
