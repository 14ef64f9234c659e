"""The filter for roles/store/tasks/note_changes.yml. plugin_utils/topology.py has the rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import topology


def topology_changes(topologies: Iterable[topology.Topology], last_seen: Object | None) -> Object:
    """Returns the failovers, replacements and removals that have happened since the last run reported.

    Args:
        topologies: The store's topology filter applied to the stored status, and to the one that this run reports.
        last_seen: status.lastSeen, or null. It is set only while the status itself lacks a leader or a member.

    Returns:
        What has changed, and what to store.
        changes: For each change, the value of rolecall_hook.
        events: For each failover, the options of rolecall.ops.event.
        before: What this run has compared with.
        last_seen: The new status.lastSeen.
        is_news: Whether there is a change, or status.lastSeen must be written.
    """
    reported, now = topologies
    before = plain(last_seen) or topology.known(reported)
    changes, after = topology.compare(before, now)
    to_store = None if after == topology.known(now) else after
    title = now["title"]
    events = [
        {
            "reason": f"{title.capitalize()}Changed",
            "message": f"{each['to']} is now {title} in place of {each['from']}.",
        }
        for each in changes
        if each["step"] == "failover"
    ]
    is_news = bool(changes) or to_store != plain(last_seen)
    return {"changes": changes, "events": events, "before": before, "last_seen": to_store, "is_news": is_news}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"topology_changes": topology_changes}
