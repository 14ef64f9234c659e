"""The state of a cluster, derived from the answers of all its nodes. Used both to plan steps and to report status.

In the Redis code, a "node" is a Redis server and the dict that describes it, and its "host" is the Kubernetes node that
it runs on. A node's "view" is its CLUSTER NODES, and an "entry" is one line of that.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable

from ..plain import plain
from .compact_views import expanded
from .topology import ALL_SLOTS, SLOT_COUNT, Node, known_addresses, slots_of, summarize_slots, to_bits


def even_share(shard: int, shards: int) -> list[int]:
    """Return the range of slots that a shard of a new cluster gets."""
    return [SLOT_COUNT * shard // shards, SLOT_COUNT * (shard + 1) // shards - 1]


def group_by_shard(nodes: Iterable[Node]) -> list[list[Node]]:
    shards: dict[int, list[Node]] = {}
    for node in nodes:
        shards.setdefault(node["shard"], []).append(node)
    return [shards[index] for index in sorted(shards)]


def node_ref(node: Node) -> Node:
    """Return what a module needs to connect to a node and to verify its identity."""
    return {"pod": node["pod"], "ip": node["ip"], "id": node["id"]}


def replication_user(shard: int) -> str:
    return f"rolecall-replication-{shard}"


def slot_owners(nodes: Iterable[Node]) -> list[Node]:
    """Return the reachable nodes that own slots."""
    return [node for node in nodes if node["reachable"] and node["slots"]]


def version_key(node: Node) -> tuple[int, ...]:
    """Return a sort key by which later servers can load earlier ones' data: engine, major, minor and patch version."""
    return node["engine"] == "valkey", *map(int, node["version"].split("."))


def fully_meshed(nodes: list[Node]) -> bool:
    """Return whether every node knows every other at its current address."""
    everyone = {(node["id"], node["ip"]) for node in nodes}
    return all(everyone - {(node["id"], node["ip"])} <= known_addresses(node["view"]) for node in nodes)


def is_empty_master(node: Node) -> bool:
    """Return whether the node is a master with no slots and no keys, and so has nothing to lose."""
    holds = node["slots"] or node["open_slots"] or node["has_keys"] or node["loading"]
    return node["role"] == "master" and not holds


def _sees_healthy_owner(voter: Node, owner: Node) -> bool:
    return any(
        entry["id"] == owner["id"] and entry["slots"] and not {"fail", "fail?"} & set(entry["flags"])
        for entry in voter["view"]
    )


class ClusterState:
    """Facts about the whole cluster. Sets of slots are bit masks: see topology.py.

    `nodes` is the result of redis_node_info for every member. `formed` is whether an earlier run has recorded that all
    slots had an owner.
    """

    def __init__(self, nodes: list[Node], formed: bool) -> None:
        self.nodes = nodes = expanded(plain(nodes))
        self.shards = group_by_shard(nodes)
        self.answered = [node for node in nodes if node["reachable"]]
        self.all_answered = bool(nodes) and len(self.answered) == len(nodes)
        # The entries of all views. Views share most of theirs, and each of those is here once.
        self._entries = list({id(entry): entry for node in self.answered for entry in node["view"]}.values())
        entries = [entry for entry in self._entries if "handshake" not in entry["flags"]]
        ids = {node["id"] for node in self.answered}
        # Entries whose ID belongs to no pod. Until every pod has answered, an unknown ID may be that of a silent pod.
        self.unmatched_entries = [entry for entry in entries if entry["id"] not in ids] if self.all_answered else []
        # Those of them that are alive: servers that have joined from outside.
        self.foreign_nodes = [entry for entry in self.unmatched_entries if entry["answering"]]
        self.unowned = ALL_SLOTS & ~slots_of(entries)  # no view lists an owner
        self.unserved = ALL_SLOTS & ~slots_of(self.answered)  # no reachable pod claims them
        self._served_elsewhere = slots_of(entry for entry in entries if entry["answering"] and entry["id"] not in ids)
        self.formed = formed or not self.unowned
        self._by_id = {node["id"]: node for node in self.answered}

    def master_of(self, shard: list[Node]) -> Node | None:
        """Return the shard's master, or None unless there is exactly one.

        In a shard without slots, a master is chosen only if all its pods answer and all slots are served elsewhere, so
        that no data can be missing from it.
        """
        if masters := slot_owners(shard):
            return masters[0] if len(masters) == 1 else None
        if self.unserved or not all(node["reachable"] for node in shard):
            return None
        followed = {node["master_id"] for node in shard}
        masters = [node for node in shard if node["role"] == "master"]
        return max(masters, key=lambda node: (not is_empty_master(node), node["id"] in followed), default=None)

    def follows_one_master(self, shard: list[Node]) -> bool:
        """Return whether the shard has one master, and all its other pods replicate from that master."""
        master = self.master_of(shard)
        return master is not None and all(node is master or node["master_id"] == master["id"] for node in shard)

    def follows_wrong_master(self, node: Node) -> bool:
        """Return whether the node replicates from another node than its shard's master, and its data is not needed."""
        if not node["reachable"] or node["role"] != "replica":
            return False
        shard = [other for other in self.nodes if other["shard"] == node["shard"]]
        followed, master = self._by_id.get(node["master_id"]), self.master_of(shard)
        if (
            followed is None
            and master
            and all(other["reachable"] for other in shard)
            and not self._recoverable_slots(node)
        ):
            return True  # regardless of the state of the other shards
        if self.unserved:
            return False
        if followed is None:
            return self.all_answered
        return bool(
            followed["shard"] != node["shard"] or (master and followed is not master and is_empty_master(followed))
        )

    def has_data(self, shard: list[Node]) -> bool:
        """Return whether a master of the shard has its data in memory, and has not been replaced by a later election.

        This is also true while the cluster refuses clients because another shard is down.
        """
        return any(not owner["loading"] and not self._is_superseded(owner) for owner in slot_owners(shard))

    def has_majority_for(self, shard: list[Node]) -> bool:
        """Return whether most masters see this shard's master as healthy, so that no other can have been elected."""
        return any(
            2 * sum(_sees_healthy_owner(voter, owner) for voter in slot_owners(self.nodes))
            > sum(bool(entry["slots"]) for entry in owner["view"])
            for owner in slot_owners(shard)
        )

    def is_damaged(self, node: Node) -> bool:
        """Return whether damaged files keep the server from starting.

        Some errors could also come from a bad pod template. They count only if this template is known to work.
        """
        if not node["damage"]:
            return False
        peers = (other for other in self.answered if other["shard"] == node["shard"] and not other["loading"])
        template_verified = node["has_been_ready"] or any(peer["template"] == node["template"] for peer in peers)
        return bool(node["damage"]["certain"] or template_verified)

    def _is_superseded(self, owner: Node) -> bool:
        """Return whether a later election has given all its slots to another node, which it has not learned yet."""
        epoch = max(entry["epoch"] for entry in owner["view"] if entry["id"] == owner["id"])
        later = (entry for entry in self._entries if entry["id"] != owner["id"] and entry["epoch"] > epoch)
        return not slots_of([owner]) & ~slots_of(later)

    def failover_candidates(self, nodes: Iterable[Node]) -> list[Node]:
        """Return the replicas that hold a copy of slots which no pod serves."""
        return [
            node
            for node in nodes
            if node["reachable"] and node["master_id"] not in self._by_id and self._recoverable_slots(node)
            if not node["loading"] and (node["has_keys"] or node["has_synced"])
        ]

    def has_live_competitor(self, candidate: Node) -> bool:
        """Return whether a live node that did not answer the operator owns some of the candidate's slots."""
        return bool(self._recoverable_slots(candidate) & self._served_elsewhere)

    def lost_slots(self) -> int:
        """Return the slots whose data no pod has. This is 0 until every pod has answered and has loaded its data."""
        if not self.all_answered or self.can_form() or any(node["loading"] for node in self.nodes):
            return 0
        # Skip slots that a view assigns to one of our pods: two answers may be from before and after a failover.
        lost = self.unserved & (self.unowned | slots_of(self.unmatched_entries))
        for candidate in self.failover_candidates(self.nodes):
            lost &= ~self._recoverable_slots(candidate)
        return lost

    def loss_id(self) -> str:
        """Return an ID for this data loss. A later loss gets another, so consent to one never covers the next."""
        ownerless = sorted(
            node["id"] for shard in self.shards if not slot_owners(shard) for node in shard if node["reachable"]
        )
        identifiers = ownerless or sorted(
            f"{entry['id']}{entry['epoch']}" for node in self.answered[:1] for entry in node["view"]
        )
        return hashlib.sha256(" ".join(identifiers).encode()).hexdigest()[:8]

    def _recoverable_slots(self, replica: Node) -> int:
        """Return the unserved slots that belonged to this replica's master."""
        return self.unserved & slots_of(entry for entry in replica["view"] if entry["id"] == replica["master_id"])

    def can_form(self) -> bool:
        """Return whether it is safe to assign slots: the cluster is new, or its creation was interrupted."""
        return (
            self.all_answered
            and not self.formed
            and not self.unmatched_entries
            and not any(node["has_keys"] or node["loading"] or node["role"] == "replica" for node in self.nodes)
            and all(
                len(slot_owners(shard)) <= 1 and not slots_of(shard) & ~to_bits([even_share(index, len(self.shards))])
                for index, shard in enumerate(self.shards)
            )
        )

    def mixed_clusters_warning(self) -> str | None:
        """Describe any sign that two clusters are mixed, or that a MEET would mix them. Planned work waits for this."""
        for entry in self.foreign_nodes:
            return f"Redis node {entry['id']} at {entry['ip']} has joined, but is not one of this cluster's pods."
        return self.foreign_volumes()

    def may_hide_data(self) -> bool:
        """Return whether slots that seem lost may be on a foreign node or volume. An empty master cannot have them."""
        return bool(self.foreign_volumes() or any(entry["slots"] or entry["master_id"] for entry in self.foreign_nodes))

    def foreign_volumes(self) -> str | None:
        """Describe two pods that share no known node and yet both list owners for the same slots, if there are any."""
        seen: list[tuple[str, int]] = []
        for partition in self._partitions():
            slots = slots_of(entry for node in partition for entry in node["view"])
            for pod, claimed in seen:
                if disputed := slots & claimed:
                    return (
                        f"{pod} and {partition[0]['pod']} have volumes from different clusters, "
                        f"and both list owners for slots {summarize_slots(disputed)}."
                    )
            seen.append((partition[0]["pod"], slots))
        return None

    def without_foreign_volumes(self) -> ClusterState | None:
        """Return the state with the shard that has foreign volumes marked unreachable, so the rest can be healed.

        No step then introduces that shard's pods to the others. Return None if the foreign volumes are in several
        shards, or if it is not clear which volumes are the foreign ones.
        """
        if not self.foreign_volumes():
            return self
        claiming = [partition for partition in self._partitions() if any(slots_of(node["view"]) for node in partition)]
        foreign = [node for partition in sorted(claiming, key=len)[:-1] for node in partition]
        if len({node["shard"] for node in foreign}) != 1 or len({node["shard"] for node in max(claiming, key=len)}) < 2:
            return None
        unreachable = {"reachable": False, "uid": None}
        return ClusterState(
            [node | unreachable if node["shard"] == foreign[0]["shard"] else node for node in self.nodes], True
        )

    def _partitions(self) -> list[list[Node]]:
        """Group the reachable nodes so that no node ID is known in two groups."""
        partitions: list[tuple[set[str], list[Node]]] = []
        for node in self.answered:
            ids, members = {entry["id"] for entry in node["view"]}, [node]
            for partition in [partition for partition in partitions if partition[0] & ids]:
                partitions.remove(partition)
                ids, members = ids | partition[0], partition[1] + members
            partitions.append((ids, members))
        return [members for _, members in partitions]
