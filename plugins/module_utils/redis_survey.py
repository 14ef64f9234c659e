"""What the answers of all nodes add up to. Shared by the filters that plan and the filter that reports."""

from __future__ import annotations

from collections.abc import Iterable

from .redis_topology import ALL_SLOTS, SLOT_COUNT, Node, describe_slots, knows, slots_of, to_bits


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


def owners(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node["reachable"] and node["slots"]]


def acquainted(nodes: list[Node]) -> bool:
    return all(knows(node["view"], other) for node in nodes for other in nodes if other is not node)


class Survey:
    """`nodes` is the result of redis_node_info for every member; `formed` is what status remembers."""

    def __init__(self, nodes: list[Node], formed: bool) -> None:
        self.nodes = nodes
        self.shards = group_by_shard(nodes)
        self.answered = [node for node in nodes if node["reachable"]]
        self.complete = bool(nodes) and len(self.answered) == len(nodes)
        entries = [entry for node in self.answered for entry in node["view"] if "handshake" not in entry["flags"]]
        ids = {node["id"] for node in self.answered}
        # Until every pod has answered, an unknown ID may simply be the pod that did not.
        self.outsiders = [entry for entry in entries if entry["id"] not in ids] if self.complete else []
        self.unowned = ALL_SLOTS & ~slots_of(entries)
        self.formed = formed or not self.unowned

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
        """A sign that two clusters are mixed, or would be by a MEET. Nothing may be changed while there is one."""
        for entry in self.outsiders:
            if entry["answering"]:
                return f"Node {entry['id']} at {entry['ip']} has joined, and is not one of this cluster's pods."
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
