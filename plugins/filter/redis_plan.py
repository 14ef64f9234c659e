"""Which steps are needed, and safe, given what the nodes say."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.redis_survey import Survey, acquainted, owners, target
from ..module_utils.redis_topology import Node


def redis_plan(nodes: list[Node], formed: bool) -> dict[str, Any]:
    """`assign_slots` says whether to; `meet` and `replicate` are the input of those modules, empty when not needed."""
    survey = Survey(nodes, formed)
    if survey.hazard():
        return {"assign_slots": False, "meet": [], "replicate": []}
    # Slots come first, because a node accepts its config epoch only while it is alone.
    if survey.unowned:
        return {"assign_slots": survey.can_form(), "meet": [], "replicate": []}
    return {
        "assign_slots": False,
        "meet": [] if acquainted(survey.answered) else [target(node) for node in survey.answered],
        "replicate": [attachment for shard in survey.shards for attachment in _attachments(shard)],
    }


def _attachments(shard: list[Node]) -> list[Node]:
    """Only a node with nothing to lose is attached, and only when its shard has exactly one master."""
    masters = owners(shard)
    if len(masters) != 1:
        return []
    return [
        target(node) | {"master_id": masters[0]["id"]}
        for node in shard
        if node["reachable"]
        and node["role"] == "master"
        and not (node["slots"] or node["open_slots"] or node["has_keys"] or node["loading"])
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_plan": redis_plan}
