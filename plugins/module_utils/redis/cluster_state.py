"""What the answers of all nodes add up to. Shared by the filters that plan and the filter that reports."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

from ..plain import plain
from .topology import ALL_SLOTS, SLOT_COUNT, Node, describe_slots, knows, slots_of, to_bits


def even_share(shard: int, shards: int) -> list[int]:
    """The range of slots that a shard of a new cluster gets."""
    return [SLOT_COUNT * shard // shards, SLOT_COUNT * (shard + 1) // shards - 1]


def group_by_shard(nodes: Iterable[Node]) -> list[list[Node]]:
    shards: dict[int, list[Node]] = {}
    for node in nodes:
        shards.setdefault(node["shard"], []).append(node)
    return [shards[index] for index in sorted(shards)]


def target(node: Node) -> Node:
    """What a module needs to find a node and to be sure that it is the right one."""
    return {"pod": node["pod"], "ip": node["ip"], "id": node["id"]}


def replication_user(shard: int) -> str:
    return f"rolecall-replication-{shard}"


def owners(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node["reachable"] and node["slots"]]


def release(node: Node) -> tuple[int, ...]:
    """Orders servers by the data that they can load: the engine, then the major, minor and patch version."""
    return node["engine"] == "valkey", *map(int, node["version"].split("."))


def acquainted(nodes: list[Node]) -> bool:
    return all(knows(node["view"], other) for node in nodes for other in nodes if other is not node)


def is_blank(node: Node) -> bool:
    """A master with nothing to lose."""
    holds = node["slots"] or node["open_slots"] or node["has_keys"] or node["loading"]
    return node["role"] == "master" and not holds


def _trusts(voter: Node, owner: Node) -> bool:
    return any(
        entry["id"] == owner["id"] and entry["slots"] and not {"fail", "fail?"} & set(entry["flags"])
        for entry in voter["view"]
    )


class Survey:
    """`nodes` is the result of redis_node_info for every member; `formed` is what status remembers."""

    def __init__(self, nodes: list[Node], formed: bool) -> None:
        self.nodes = nodes = plain(nodes)
        self.shards = group_by_shard(nodes)
        self.answered = [node for node in nodes if node["reachable"]]
        self.complete = bool(nodes) and len(self.answered) == len(nodes)
        entries = [entry for node in self.answered for entry in node["view"] if "handshake" not in entry["flags"]]
        ids = {node["id"] for node in self.answered}
        # Until every pod has answered, an unknown ID may simply be the pod that did not.
        self.outsiders = [entry for entry in entries if entry["id"] not in ids] if self.complete else []
        self.strangers = [entry for entry in self.outsiders if entry["answering"]]
        self.unowned = ALL_SLOTS & ~slots_of(entries)
        self.unserved = ALL_SLOTS & ~slots_of(self.answered)
        self._served_elsewhere = slots_of(entry for entry in entries if entry["answering"] and entry["id"] not in ids)
        self.formed = formed or not self.unowned
        self._by_id = {node["id"]: node for node in self.answered}

    def head(self, shard: list[Node]) -> Node | None:
        """The shard's one master. A shard without slots has one only when no data can be missing from it."""
        if masters := owners(shard):
            return masters[0] if len(masters) == 1 else None
        if self.unserved or not all(node["reachable"] for node in shard):
            return None
        followed = {node["master_id"] for node in shard}
        masters = [node for node in shard if node["role"] == "master"]
        return max(masters, key=lambda node: (not is_blank(node), node["id"] in followed), default=None)

    def is_in_order(self, shard: list[Node]) -> bool:
        head = self.head(shard)
        return head is not None and all(node is head or node["master_id"] == head["id"] for node in shard)

    def is_stray(self, node: Node) -> bool:
        """A replica of someone else than its shard's master, whose copy is not needed."""
        if not node["reachable"] or node["role"] != "replica":
            return False
        shard = [other for other in self.nodes if other["shard"] == node["shard"]]
        followed, head = self._by_id.get(node["master_id"]), self.head(shard)
        if followed is None and head and all(other["reachable"] for other in shard) and not self._inheritance(node):
            return True  # whatever state the other shards are in
        if self.unserved:
            return False
        if followed is None:
            return self.complete
        return bool(followed["shard"] != node["shard"] or (head and followed is not head and is_blank(followed)))

    def has_data(self, shard: list[Node]) -> bool:
        """Whether a master of the shard has its data in memory, and no node gives its slots to another.

        That holds also while the cluster refuses clients because another shard is down.
        """
        return any(not owner["loading"] and not self._disputed(owner) for owner in owners(shard))

    def has_majority_for(self, shard: list[Node]) -> bool:
        """Whether most masters see the shard's master as one, so that no other can have been elected out of sight."""
        return any(
            2 * sum(_trusts(voter, owner) for voter in owners(self.nodes))
            > sum(bool(entry["slots"]) for entry in owner["view"])
            for owner in owners(shard)
        )

    def is_damaged(self, node: Node) -> bool:
        """Whether its files keep the server from starting. Where the pod could be the cause, it must have worked."""
        if not node["damage"]:
            return False
        peers = (other for other in self.answered if other["shard"] == node["shard"] and not other["loading"])
        proven = node["has_been_ready"] or any(peer["template"] == node["template"] for peer in peers)
        return bool(node["damage"]["certain"] or proven)

    def _disputed(self, owner: Node) -> bool:
        """Whether a later election has given all its slots to another node, and it has yet to hear of that."""
        epoch = max(entry["epoch"] for entry in owner["view"] if entry["id"] == owner["id"])
        entries = (entry for node in self.answered for entry in node["view"] if entry["id"] != owner["id"])
        return not slots_of([owner]) & ~slots_of(entry for entry in entries if entry["epoch"] > epoch)

    def heirs(self, nodes: Iterable[Node]) -> list[Node]:
        """Replicas that hold a copy of slots which nobody serves."""
        return [
            node
            for node in nodes
            if node["reachable"] and node["master_id"] not in self._by_id and self._inheritance(node)
            if not node["loading"] and (node["has_keys"] or node["has_synced"])
        ]

    def has_live_rival(self, heir: Node) -> bool:
        """Whether the cluster hears from a node that has some of the heir's slots, and that did not answer us."""
        return bool(self._inheritance(heir) & self._served_elsewhere)

    def lost(self) -> int:
        """Slots whose data no pod has. Known only once every pod has answered, and has loaded its data."""
        if not self.complete or self.can_form() or any(node["loading"] for node in self.nodes):
            return 0
        # Not those of a node that answered: two answers may simply be from before and after a failover.
        lost = self.unserved & (self.unowned | slots_of(self.outsiders))
        for heir in self.heirs(self.nodes):
            lost &= ~self._inheritance(heir)
        return lost

    def incident(self) -> str:
        """Names this loss and no later one, so that consent given once cannot be used again."""
        bereft = sorted(node["id"] for shard in self.shards if not owners(shard) for node in shard if node["reachable"])
        witnesses = bereft or sorted(
            f"{entry['id']}{entry['epoch']}" for node in self.answered[:1] for entry in node["view"]
        )
        return hashlib.sha256(" ".join(witnesses).encode()).hexdigest()[:8]

    def _inheritance(self, replica: Node) -> int:
        return self.unserved & slots_of(entry for entry in replica["view"] if entry["id"] == replica["master_id"])

    def can_form(self) -> bool:
        """Whether this is a new cluster, or one whose creation was cut short, and nothing else."""
        return (
            self.complete
            and not self.formed
            and not self.outsiders
            and not any(node["has_keys"] or node["loading"] or node["role"] == "replica" for node in self.nodes)
            and all(
                len(owners(shard)) <= 1 and not slots_of(shard) & ~to_bits([even_share(index, len(self.shards))])
                for index, shard in enumerate(self.shards)
            )
        )

    def hazard(self) -> str | None:
        """A sign that two clusters are mixed, or would be by a MEET. Planned work waits while there is one."""
        for entry in self.strangers:
            return f"Node {entry['id']} at {entry['ip']} has joined, and is not one of this cluster's pods."
        return self._foreign_volumes()

    def may_hide_data(self) -> bool:
        """Whether slots that seem lost may be on a foreign node or volume. An empty master has none of them."""
        return bool(self._foreign_volumes() or any(entry["slots"] or entry["master_id"] for entry in self.strangers))

    def _foreign_volumes(self) -> str | None:
        seen: list[tuple[str, int]] = []
        for circle in self._circles():
            slots = slots_of(entry for node in circle for entry in node["view"])
            for pod, claimed in seen:
                if disputed := slots & claimed:
                    return (
                        f"{pod} and {circle[0]['pod']} have volumes from different clusters, "
                        f"and both have owners for slots {describe_slots(disputed)}."
                    )
            seen.append((circle[0]["pod"], slots))
        return None

    def without_foreign_volumes(self) -> Survey | None:
        """The cluster as if the pods on another cluster's volumes were silent, if they are all in one shard.

        Nothing then introduces them to the others, so the other shards can be healed.
        """
        if not self._foreign_volumes():
            return self
        claiming = [circle for circle in self._circles() if any(slots_of(node["view"]) for node in circle)]
        foreign = [node for circle in sorted(claiming, key=len)[:-1] for node in circle]
        if len({node["shard"] for node in foreign}) != 1 or len({node["shard"] for node in max(claiming, key=len)}) < 2:
            return None
        in_doubt = {"reachable": False, "uid": None}
        return Survey([node | in_doubt if node["shard"] == foreign[0]["shard"] else node for node in self.nodes], True)

    def _circles(self) -> list[list[Node]]:
        """The nodes, grouped so that no ID is known in two groups."""
        circles: list[tuple[set[str], list[Node]]] = []
        for node in self.answered:
            ids, members = {entry["id"] for entry in node["view"]}, [node]
            for circle in [circle for circle in circles if circle[0] & ids]:
                circles.remove(circle)
                ids, members = ids | circle[0], circle[1] + members
            circles.append((ids, members))
        return [members for _, members in circles]
