"""Finds the server that should become the primary of a Redis that has none, and says when only a person can."""

from __future__ import annotations

import hashlib
import json
import re
from typing import NamedTuple

from ...module_utils.kube.pods import Object
from ...module_utils.redis.cluster_state import version_key
from ...module_utils.redis.topology import Node
from ...module_utils.redis_replication.guards import has_more_data, refuses_to_answer, seconds_to_wait
from .group import Group

CLOCK_SLACK_SECONDS = 2  # between a file's time on one Kubernetes node and a replica's last contact on another
READY_SLACK_SECONDS = 90  # Kubernetes shows a pod on a lost node as ready for most of a minute.
MODULE_WAITS_SECONDS = 4  # redis_promote waits out the rest of the silence, which is quicker than another run
# What redis-cli says if nothing listens, or if the name is gone, with glibc and with musl.
_SHUT_DOWN = re.compile(
    r"Could not connect to .*: "
    r"(Connection refused|Name or service not known|No address associated with hostname|Name does not resolve)"
)


class Choice(NamedTuple):
    node: Node
    why: str  # follows "because"
    may_lose_data: bool = False


def elect(group: Group, silence: int, consent: str = "", source_state: Object | None = None) -> Choice | None:
    """Returns the next primary, or None if the store must wait for a pod or for a person.

    `source_state` is the result of the module redis_import_info.
    """
    if group.primary:
        return None
    for node in acceptable(group):
        if consent == loss_id(group, node):
            return Choice(node, "a person has accepted the data loss", may_lose_data=True)
    if not (old := group.last_primary):
        return _first_primary(group)
    if group.import_stage == "ending":  # No other server, and none that has restarted, can be compared with the source.
        return _cut_over(group, old, source_state or {}) if old["reachable"] and old["follows"] else None
    if old["reachable"]:
        return None if group.import_stage == "following" else _after_restart(group, old)  # it is loading its copy
    if refuses_to_answer(old) or seconds_to_wait(group.nodes, old, silence) > MODULE_WAITS_SECONDS:
        return None
    if best := _most_data(group, current_replicas(group, old)):
        return Choice(best, f"{old['pod']} {'has stopped' if old['stopped'] else 'does not answer'}")
    return _after_loss(group, old) if is_gone(group, old) else None


def acceptable(group: Group) -> list[Node]:
    """Returns the servers that a person may choose in spite of a loss, the best first."""
    staying = [node for node in group.answered if not node["terminating"]]
    rivals = [node for node in staying if node["volume"] == "bound"]
    able = [node for node in staying if not (node["loading"] or any(has_more_data(each, node) for each in rivals))]
    return sorted(able, key=lambda node: (node["has_keys"], _last_change(node), -node["ordinal"]), reverse=True)


def loss_id(group: Group, node: Node) -> str:
    """Names one choice in one outage, so that an annotation that is left behind accepts no later loss."""
    facts = json.dumps([group.record["id"], group.known, node["pod"]], sort_keys=True)
    return f"{node['ordinal']}-{hashlib.sha256(facts.encode()).hexdigest()[:8]}"


def is_gone(group: Group, node: Node) -> bool:
    """Whether waiting will not bring the data of this pod back."""
    if node["reachable"]:
        return not (node["has_keys"] or node["loading"]) and node["started"] == "blank" and not _has_synced(node)
    return bool(node["lost"] or group.is_damaged(node) or (node["volume"] != "bound" and not node["ip"]))


def current_replicas(group: Group, old: Node) -> list[Node]:
    """Returns the servers that have followed the old primary until it stopped, as far as anything shows."""
    if old["reachable"]:
        served_until = old["last_write"] - CLOCK_SLACK_SECONDS if _may_have_keys(old) else 0
    else:  # It may have restarted and resumed by itself since the replicas last heard from it.
        served_until = max(old["ready_until"] - READY_SLACK_SECONDS, old["ready_since"] - CLOCK_SLACK_SECONDS)
    return [
        node
        for node in group.answered
        if node is not old and not (node["loading"] or node["terminating"] or _is_behind(group, node))
        if _was_to_take_over(group, old, node) or (_has_synced(node) and _last_change(node) >= served_until)
    ]


def _was_to_take_over(group: Group, old: Node, node: Node) -> bool:
    """Whether a run has promoted this replica, and was killed before it changed the record and the Service.

    Such a server no longer says when it last heard from the old primary, so that one must be seen to be down.
    """
    has_followed = node["former_replication_id"] == group.known.get("replicationId")
    return node["role"] == "primary" and has_followed and (old["reachable"] or not old["ready"])


def _first_primary(group: Group) -> Choice | None:
    """Without a record, only the data can show the primary. Two pods with keys need a person."""
    if any(_may_hide_data(group, node) or not (node["reachable"] or node["leaving"]) for node in group.nodes):
        return None
    full = [node for node in group.answered if node["has_keys"]]
    leading = [node for node in full if node["role"] == "primary"]
    if len(leading) == 1 or len(full) == 1:
        return Choice((leading or full)[0], "it has the data")
    staying = [node for node in acceptable(group) if not node["leaving"]]
    is_known_empty = group.is_new or any(node["started"] != "blank" for node in staying)
    return (
        Choice(min(staying, key=lambda node: node["ordinal"]), "the store is new")
        if staying and is_known_empty and not full
        else None
    )


def _cut_over(group: Group, node: Node, source: Object) -> Choice | None:
    """A source that has been shut down can have no later writes. One that is only out of reach may."""
    if source.get("missed_commands") or source.get("lacks_database"):
        return None
    was_copied = group.record["import"].get("copied") == "{}:{}".format(*node["follows"])  # and is not a later typo
    is_shut_down = was_copied and not node["link_up"] and _SHUT_DOWN.fullmatch(source.get("error") or "")
    is_complete = source.get("lag_bytes") == 0 and node["link_up"] and not source["is_cluster"]
    if _has_synced(node) and not (node["syncing"] or node["loading"]) and (is_complete or is_shut_down):
        return Choice(node, "spec.importFrom was removed")
    return None


def _after_restart(group: Group, old: Node) -> Choice | None:
    """The old primary runs again, and waits for a role.

    After a clean stop its files have every write. After a crash they may lack the last ones, which a replica has.
    """
    is_complete = old["started"] == "clean" and old["has_keys"] and not (old["loading"] or old["terminating"])
    if not is_complete and (best := _most_data(group, current_replicas(group, old))):
        return Choice(best, f"{old['pod']} has restarted")
    others = [node for node in group.nodes if node is not old]
    if old["loading"] or old["terminating"]:
        return None
    # An empty primary may be right, as for a queue. It is believed only if no other pod can have keys.
    is_rightly_empty = not is_gone(group, old) and not any(
        node["has_keys"] if node["reachable"] and not node["loading"] else _may_hide_data(group, node)
        for node in others
    )
    if old["has_keys"] or is_rightly_empty:
        return Choice(old, "it was the primary, and is back with its data")
    return _after_loss(group, old)


def _after_loss(group: Group, old: Node) -> Choice | None:
    """The old primary's data is gone, and the replicas have restarted too. Only one that was not behind will do."""
    others = [node for node in group.nodes if node is not old and node["pod"] not in group.known.get("behind", [])]
    if any(_may_hide_data(group, node) for node in others):
        return None
    needs_keys = any(node["has_keys"] for node in group.answered)
    able = [node for node in acceptable(group) if node in others and not is_gone(group, node)]
    if able and (able[0]["has_keys"] or not needs_keys):
        return Choice(able[0], f"the data of {old['pod']} is gone")
    return None


def _most_data(group: Group, nodes: list[Node]) -> Node | None:
    """Offsets compare only within one history. Of equals, an older version is best, since all others can copy it."""

    def rank(node: Node) -> tuple[object, ...]:
        is_known = group.known.get("replicationId") in (node["replication_id"], node["former_replication_id"])
        stays = (node["volume"] == "bound", not node["leaving"], not node["cordoned"])
        return node["volume"] == "bound", is_known, node["offset"], stays, [-part for part in version_key(node)]

    return max(nodes, key=rank, default=None)


def _is_behind(group: Group, node: Node) -> bool:
    """Whether the primary was seen to serve without this replica, which has not caught up since."""
    return node["pod"] in group.known.get("behind", []) and not group.has_caught_up(node)


def _may_hide_data(group: Group, node: Node) -> bool:
    return bool(node["loading"]) if node["reachable"] else not is_gone(group, node)


def _may_have_keys(node: Node) -> bool:
    return bool(node["has_keys"] or node["loading"])


def _has_synced(node: Node) -> bool:
    return node["silent_seconds"] is not None


def _last_change(node: Node) -> int:
    """The Unix time up to which a replica has data."""
    return int(node["time"] - node["silent_seconds"] if _has_synced(node) else node["last_write"])
