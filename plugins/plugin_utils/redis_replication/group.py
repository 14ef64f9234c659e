"""The servers of a Redis, with what the record and the Service say about them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ...module_utils.kube.pods import Object
from ...module_utils.redis.topology import Node
from ...module_utils.redis_replication.server_info import MAX_LAG_SECONDS


@dataclass(frozen=True)
class Group:
    """`record` is the store's. Its key `primary` has that `pod`, the replicas that were last seen `behind`, and the
    `replicationId` and `offset` that the primary had reached by then. `source` is spec.importFrom, if that is set.
    """

    nodes: list[Node]
    record: Object
    source: Object | None = None

    @cached_property
    def answered(self) -> list[Node]:
        return [node for node in self.nodes if node["reachable"]]

    @property
    def staying(self) -> list[Node]:
        return [node for node in self.nodes if not node["leaving"]]

    @property
    def known(self) -> Object:
        return dict(self.record.get("primary", {}))

    @cached_property
    def selected(self) -> Node | None:
        return next((node for node in self.nodes if node["in_service"]), None)

    @cached_property
    def last_primary(self) -> Node | None:
        """The pod that has last taken writes. No client reaches a new primary before the Service selects it."""
        return self.selected or self.recorded

    @cached_property
    def recorded(self) -> Node | None:
        return next((node for node in self.nodes if node["pod"] == self.known.get("pod")), None)

    @property
    def is_new(self) -> bool:
        return not (self.known or self.record.get("formed") or any(node["has_keys"] for node in self.answered))

    @property
    def import_stage(self) -> str:
        """An import begins only in a new store, so that an old manifest cannot replace the data of a later day."""
        is_unfinished = self.record.get("import", {}).get("done") is False
        if self.source:
            may_begin = self.is_new and not self.record.keys() & {"restore", "replacing"}
            return "following" if is_unfinished or may_begin else "none"
        return "ending" if is_unfinished else "none"

    @cached_property
    def primary(self) -> Node | None:
        """The server that is the primary and should stay so. During an import, it is the one that follows the source.

        The Service counts before the record, which is written first and may be ahead after a killed run.
        """
        known = [node for node in (self.selected, self.recorded) if node and node["reachable"]]
        if self.import_stage == "following":
            return next((node for node in known if not node["loading"]), None)
        primaries = {node["ip"]: node for node in self.answered if node["role"] == "primary"}
        chosen_by_hand = [primaries.get(node["follows"][0]) for node in known if node["follows"]]  # with FAILOVER
        return next(filter(None, [*(primaries.get(node["ip"]) for node in known), *chosen_by_hand]), None)

    @property
    def can_be_followed(self) -> bool:
        primary, source = self.primary, self.source
        if primary and source and self.import_stage == "following":
            return bool(primary["link_up"] and primary["follows"] == [source["host"], source["port"]])
        return primary is not None

    @property
    def others(self) -> list[Node]:
        return [node for node in self.nodes if node is not self.primary]

    def is_in_touch(self, node: Node) -> bool:
        """Whether the primary has just heard from this replica, whether or not the operator reaches it."""
        replicas = self.primary["replicas"] if self.primary else []
        return any(each["ip"] == node["ip"] and each["lag"] <= MAX_LAG_SECONDS for each in replicas)

    @property
    def silent_links(self) -> list[str]:
        """The addresses of the replicas that the primary still lists, and that are silent without loading."""
        loading = {node["ip"] for node in self.answered if node["loading"] or node["syncing"]}
        replicas = self.primary["replicas"] if self.primary else []
        return [each["ip"] for each in replicas if each["lag"] > MAX_LAG_SECONDS and each["ip"] not in loading]

    def has_caught_up(self, node: Node) -> bool:
        """Whether this server has more of the primary's history than the record says that the primary had."""
        is_same_history = node["reachable"] and node["replication_id"] == self.known.get("replicationId")
        return bool(is_same_history and node["offset"] > self.known["offset"])

    def is_in_sync(self, node: Node) -> bool:
        return bool(node["reachable"] and node["link_up"] and not node["loading"] and self.is_in_touch(node))

    def is_damaged(self, node: Node) -> bool:
        """Some errors could also come from a bad pod template. They count only if this template is known to work."""
        works = any(each["template"] == node["template"] and not each["loading"] for each in self.answered)
        return bool(node["damage"] and (node["damage"]["certain"] or node["has_been_ready"] or works))

    def record_changes(self) -> Object:
        """Returns what the record should say about the primary, its databases and an import."""
        changes: Object = {"primary": self._primary_record() or None}
        if self.primary and self.primary["databases"] > self.record.get("databases", 0):
            changes["databases"] = self.primary["databases"]
        if self.source and self.import_stage == "following":
            # The record makes the import final, so every server must first have been seen to be empty.
            if "import" in self.record or all(node["reachable"] and not node["loading"] for node in self.staying):
                address = f"{self.source['host']}:{self.source['port']}"
                copied = {"copied": address} if self.can_be_followed else {}
                changes["import"] = self.record.get("import", {}) | {"source": address, "done": False} | copied
        elif self.primary and "import" in self.record:
            changes["import"] = self.record["import"] | {"done": True}
        return changes

    def _primary_record(self) -> Object:
        """The offset is kept until something else changes, or every run would write it."""
        if not (primary := self.primary):
            return self.known
        behind = [node for node in self.others if not self.is_in_touch(node)]
        now = {"pod": primary["pod"], "replicationId": primary["replication_id"], "behind": [n["pod"] for n in behind]}
        # A replica may have caught up and fallen behind again between two runs. The old offset would let it pass.
        # A second primary shows that a killed run has seen replicas in sync, and not recorded that.
        was_back = any(
            self.has_caught_up(node) or node["ip"] in self.silent_links or node.get("role") == "primary"
            for node in behind
        )
        is_current = now.items() <= self.known.items() and not was_back
        return self.known if is_current else now | {"offset": primary["offset"]}
