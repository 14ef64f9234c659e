"""Says why an action on a Redis would lose data or leave two primaries. The nodes come from survey.py."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..findings import name_list
from ..redis.topology import Node
from ..refusals import Refusal


def refuse_promotion(nodes: Sequence[Node], pod: str, *, silence: int, accept_loss: bool) -> Refusal | None:
    """`silence` is for how many seconds the replicas must have heard nothing from a primary that may still run."""
    if not (node := _named(nodes, pod)):
        return _unknown(pod)
    if not node["reachable"] or node["loading"]:
        return Refusal(f"{pod} does not answer, or is loading its data")
    others = [each for each in nodes if each is not node]
    old = next((each for each in others if each["selected"]), None)
    if old and (refuses_to_answer(old) or old.get("role") == "primary"):
        return Refusal(f"{old['pod']} is still the primary")
    if old and not old["reachable"] and not accept_loss and seconds_to_wait(nodes, old, silence):
        return Refusal(f"{old['pod']} may still take writes")
    answered = [each for each in others if each["reachable"] and each["keeps_data"] and not each["terminating"]]
    if ahead := name_list(each["pod"] for each in answered if has_more_data(each, node)):
        return Refusal(f"{ahead} has more data than {pod}")
    is_empty = not node["has_keys"] and node["silent_seconds"] is None and node["role"] != "primary"
    if is_empty and not accept_loss and (full := name_list(each["pod"] for each in answered if each["has_keys"])):
        return Refusal(f"{pod} is empty, and {full} has keys")
    return None


def has_more_data(one: Node, other: Node) -> bool:
    """Offsets compare only within one history, and only once the other server receives no more."""
    is_comparable = one["replication_id"] == other["replication_id"] and not other["link_up"]
    return bool(is_comparable and one["offset"] > other["offset"])


def refuses_to_answer(node: Node) -> bool:
    """Whether the server has replied with a refusal, such as BUSY during a script. It then still serves its clients."""
    return bool(node["login_refused"] or (node["busy"] and not node.get("frozen")))


def seconds_to_wait(nodes: Sequence[Node], old: Node, silence: int) -> int:
    """Returns how much longer a silent primary may take writes, going by when its replicas last heard from it."""
    answered = [node for node in nodes if node["reachable"]]
    # After a killed hand-over, the other replicas hear from the pod that was to take over.
    others = {node["ip"] for node in answered if node is not old and node["role"] == "primary"}
    replicas = [
        node
        for node in answered
        if node["silent_seconds"] is not None and not (node["link_up"] and node["follows"][0] in others)
    ]
    heard = [node["silent_seconds"] for node in replicas if node["link_up"] or not old["stopped"]]
    return max(0, silence - min(heard, default=silence))


def refuse_restart(nodes: Sequence[Node], pod: str, *, wipe: bool, force: bool) -> Refusal | None:
    if not (node := _named(nodes, pod)):
        return _unknown(pod)
    if wipe or force or (node["pvc"] and not node["keeps_data"]):
        return refuse_volume_loss(nodes, [pod])
    primary = _primary(nodes)
    if node is primary and len(nodes) > 1:
        return Refusal(f"{pod} is the primary, and must first hand over to a replica")
    # A restart erases the replication offset, which alone shows that a replica has the latest data.
    if not primary and not node["stopped"] and (not node["reachable"] or node["silent_seconds"] is not None):
        return Refusal(f"{pod} may have the latest data, and no primary serves")
    return None


def refuse_volume_loss(nodes: Sequence[Node], pods: Collection[str]) -> Refusal | None:
    primary = _primary(nodes)
    if primary and primary["pod"] in pods:
        return Refusal(f"{primary['pod']} is the primary")
    if not (primary and primary["keeps_data"] and not primary["terminating"] and not primary["loading"]):
        return Refusal(f"{name_list(pods)} may have the only copy of the data, since no other pod is seen to serve it")
    return None


def must_evict(nodes: Sequence[Node], pod: str, *, wipe: bool) -> bool:
    """An only pod is deleted, because its disruption budget may allow no eviction."""
    return not wipe and len(nodes) > 1 and any(node["pod"] == pod and node["ready"] for node in nodes)


def _primary(nodes: Sequence[Node]) -> Node | None:
    """The server that clients use, if it is a primary, or follows a server outside the store for an import."""
    node = next((each for each in nodes if each["selected"] and each["reachable"]), None)
    imports = node and node["link_up"] and node["follows"][0] not in {each["ip"] for each in nodes}
    return node if node and (node["role"] == "primary" or imports) else None


def _named(nodes: Sequence[Node], pod: str) -> Node | None:
    return next((node for node in nodes if node["pod"] == pod), None)


def _unknown(pod: str) -> Refusal:
    return Refusal(f"{pod} does not have the labels of a Redis's pod", permanent=True)
