"""The servers of a MySQLCluster, compared with what its record says about the primary.

The record's `primary` has the `pod` and the `uuid` of the primary, and states where acknowledged commits are: each is
in the GTID set `floor`, or on at least `acks` of the `voters`. So a server is recorded as a voter before it is
attached, and the floor is raised whenever a voter is dropped or `acks` rises. While `unconfirmed` is set, the statement
may be false, because a person has turned the waiting off. The `strays` are the voters that have missed a change of the
primary. They may have commits of an earlier one that were never acknowledged.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from .client import Node
from .gtids import Gtids

Term = dict[str, Any]

# The applier stops with these for lack of time, space or memory, or when it is killed. Its data is still right.
_PASSING_ERRORS = {3, 1021, 1030, 1037, 1038, 1041, 1053, 1114, 1197, 1205, 1213, 1317, 1534, 1756, 1872, 13124}


def acks_for(instances: int) -> int:
    """With the primary, this many replicas are a majority."""
    return (instances - 1) // 2


def held(node: Node) -> Gtids:
    """What the server has applied, and what it has received and may have acknowledged."""
    return Gtids.parse(node["executed"]) | received(node)


def received(node: Node) -> Gtids:
    return Gtids.parse(node["source"]["received"] if node["source"] else "")


def receiver(node: Node) -> str:
    """`on`, `connecting` or `off`. Only with `off` can the server acknowledge nothing."""
    return str(node["source"]["receiving"]) if node["source"] else "off"


def clone_state(node: Node) -> str | None:
    """`In Progress` or `Failed` while a clone has left the server without usable data, and otherwise None."""
    state = node["clone"] and node["clone"]["state"]
    return state if state in ("In Progress", "Failed") and not node["executed"] else None


def cannot_apply(node: Node) -> bool:
    """Whether the applier has stopped at a transaction that does not fit the server's data."""
    link = node["source"]
    return bool(link and not link["applying"] and link["apply_errno"] and link["apply_errno"] not in _PASSING_ERRORS)


def reference(node: Node) -> Node:
    """The server as the modules take it."""
    return {key: node.get(key) for key in ("pod", "ip", "id")}


def new_term(group: Group, primary: Node, followers: Iterable[Node], acks: int) -> Term:
    """A voter that may be receiving stays one, since its source may become the primary again at the same address."""
    stopped = {primary["id"], *(node["id"] for node in group.answered if receiver(node) == "off")}
    voters = {node["id"]: node["pod"] for node in followers}
    strays = {uuid: pod for uuid, pod in group.voters.items() if uuid not in {*stopped, *voters}}
    term = {"pod": primary["pod"], "uuid": primary["id"], "floor": str(held(primary)), "acks": acks}
    return term | {"voters": voters | strays} | ({"strays": sorted(strays)} if strays else {})


class Group:
    def __init__(self, nodes: list[Node], record: Mapping[str, Any]) -> None:
        self.nodes, self.record = nodes, record
        self.term: Term = record.get("primary", {})
        self.voters: dict[str, str] = self.term.get("voters", {})
        self.floor = Gtids.parse(self.term.get("floor", ""))
        self.answered = [node for node in nodes if node["reachable"]]
        self.with_data = [node for node in self.answered if not clone_state(node)]

    @cached_property
    def last_primary(self) -> Node | None:
        """The recorded primary. Its UUID finds it too, since volumes may have been copied to another cluster's name."""
        named = [node for node in self.nodes if node["pod"] == self.term.get("pod")]
        return next(iter(named or [node for node in self.answered if node["id"] == self.term.get("uuid")]), None)

    @cached_property
    def primary(self) -> Node | None:
        """The recorded primary, if it answers and still has its data. It may be read-only."""
        last = self.last_primary
        if not (last and last in self.with_data):
            return None
        if "uuid" not in self.term:  # a restore has named it
            return last if last["executed"] else None
        if last["id"] != self.term["uuid"]:
            return None
        # An importing primary sends a transaction to its replicas before it counts as applied.
        imported = Gtids.parse(last["import"]["received"] if last.get("import") else "")
        return last if not last["read_only"] or self.required <= held(last) | imported else None

    @cached_property
    def others(self) -> list[Node]:
        return [node for node in self.nodes if node is not self.primary]

    @property
    def is_importing(self) -> bool:
        return "importing" in self.record

    @property
    def is_writable(self) -> bool:
        return bool(self.primary and not self.primary["read_only"])

    @property
    def can_commit(self) -> bool:
        return bool(self.primary and self.is_writable and self.primary["ack_clients"] >= self.primary["acks"])

    @cached_property
    def seen_voters(self) -> list[Node]:
        return [node for node in self.with_data if node["id"] in self.voters]

    @cached_property
    def required(self) -> Gtids:
        """Every transaction that is known to exist and may have been acknowledged."""
        return Gtids.union([self.floor, *map(self._may_have_acknowledged, self.seen_voters)])

    def _may_have_acknowledged(self, node: Node) -> Gtids:
        if node["id"] in self.term.get("strays", ()):
            return held(node).of(self.term["uuid"])
        return held(node) - self._own_writes(node)

    def _own_writes(self, node: Node) -> Gtids:
        """What someone has written on a replica. If another server has it too, the record may be out of date."""
        elsewhere = Gtids.union(held(other) for other in self.with_data if other is not node)
        return held(node).of(node["id"]) - self.floor - elsewhere

    def follows(self, node: Node) -> bool:
        """Whether the server receives from the primary now."""
        link = node.get("source")
        return bool(self.primary and link and link["receiving"] == "on" and link["id"] == self.primary["id"])

    def errant(self, node: Node) -> Gtids:
        """The transactions of a server that the primary lacks.

        A primary sends a transaction before it commits it. So what it has just sent is not errant, and while it is
        writable, nothing with its own UUID is.
        """
        if not (self.primary and node is not self.primary and node in self.with_data):
            return Gtids()
        extra = held(node) - held(self.primary) - (received(node) if self.follows(node) else Gtids())
        return extra - extra.of(self.primary["id"]) if self.is_writable else extra

    def why_diverged(self, node: Node) -> str | None:
        """Why the server's data differs from the primary's, as a phrase that follows its name. None if it does not."""
        if not (self.primary and node is not self.primary and node in self.with_data):
            return None
        if errant := self.errant(node):
            return f"has transactions that the primary lacks ({str(errant)[:200]})"
        if cannot_apply(node):
            return f"cannot apply a transaction of the primary (error {node['source']['apply_errno']})"
        earlier = [self.primary, *self.with_data[: self.with_data.index(node)]]
        if twin := next((other for other in earlier if other["id"] == node["id"]), None):
            return f"has the same server UUID as {twin['pod']}"
        return None

    def needs_clone(self, node: Node) -> bool:
        if not (self.primary and node is not self.primary and node["reachable"]) or held(node):
            return False
        return clone_state(node) != "In Progress" and bool(self.primary["executed"]) and not self.follows(node)

    def is_too_far_behind(self, node: Node) -> bool:
        """Whether the primary's binary logs no longer have what the server lacks."""
        if not (self.primary and node is not self.primary and node in self.with_data) or self.follows(node):
            return False
        return bool(held(node)) and not Gtids.parse(self.primary["purged"]) <= held(node)

    def can_follow(self, node: Node) -> bool:
        if not (self.primary and node is not self.primary and node in self.with_data and node["super_read_only"]):
            return False
        return not (self.why_diverged(node) or self.needs_clone(node) or self.is_too_far_behind(node))

    def is_attached(self, node: Node) -> bool:
        """Whether the server is set up as a replica of the primary, although it may be unable to reach it."""
        link = node["source"]
        if not (self.primary and link and link["host"] == self.primary["ip"] and node["durable"]):
            return False
        return bool(link["applying"] and link["receiving"] != "off" and link["acknowledges"])

    def is_replicating(self, node: Node) -> bool:
        return self.can_follow(node) and self.is_attached(node) and self.follows(node)

    def is_in_sync(self, node: Node, max_lag: float) -> bool:
        if not self.is_replicating(node):
            return False
        return bool((node["source"]["lag"] or 0) <= max_lag and self.floor <= Gtids.parse(node["executed"]))

    def next_term(self, wanted_acks: int) -> Term:
        """Returns what the record should say now. It must be written before the servers are changed to match."""
        if not (primary := self.primary):
            return self.term
        recorded = min(self.term.get("acks", wanted_acks), wanted_acks)
        acks = max(recorded, min(primary["acks"], wanted_acks)) if self.is_writable else recorded
        is_weakened = self.is_writable and bool(acks) and (primary["acks"] < acks or not primary["durable"])
        voters = {uuid: pod for uuid, pod in self.voters.items() if not self._has_left(primary, uuid, pod)}
        raises_floor = voters != self.voters or acks > recorded or "unconfirmed" in self.term or "uuid" not in self.term
        # A pod on a lost node may have been replaced, and still acknowledge.
        voters |= primary["replicas"]
        followers = {node["id"]: node["pod"] for node in self.others if self.can_follow(node)}
        voters |= followers
        strays = [uuid for uuid in self.term.get("strays", ()) if uuid in voters and uuid not in followers]
        unusual = {"unconfirmed": is_weakened, "strays": strays}
        return {
            "pod": primary["pod"],
            "uuid": primary["id"],
            "floor": str(self.floor | Gtids.parse(primary["executed"]) if raises_floor else self.floor),
            "voters": voters,
            "acks": acks,
        } | {key: value for key, value in unusual.items() if value}

    def _has_left(self, primary: Node, uuid: str, pod: str) -> bool:
        """Whether a voter can acknowledge nothing until the operator attaches it again, as after any restart."""
        if uuid in primary["replicas"]:
            return False
        # It may have given one of the acknowledgements of a commit that still waits, and so is not in the floor.
        if primary["acks"] > 1 and not Gtids.parse(primary["committing"]) <= Gtids.parse(primary["executed"]):
            return False
        if node := next((node for node in self.answered if node["id"] == uuid), None):
            return receiver(node) == "off" and not self.can_follow(node)
        node = next((node for node in self.nodes if node["pod"] == pod), None)
        return not node or node["reachable"] or (node["stopped"] and self.is_writable)
