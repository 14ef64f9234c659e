"""The facts about a member that stay the same until there is something for the runbook to look at."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

REVISION_STEP = 10**9  # status.revisionFloor is a multiple of this, so that it seldom changes
_SIZE_STEP, _SMALLEST_SIZE = 1.25, 2**20


def is_fragmented(member: Mapping[str, Any], above: int, waste_percent: int) -> bool:
    return bool(member["size"] >= above and member["in_use"] <= (1 - waste_percent / 100) * member["size"])


def volume_need(size: int) -> int:
    """The bytes of its volume that a member needs: as many as make its database fit in the default quota."""
    return 4 * size


def of_member(
    status: Mapping[str, Any], defragment_above: int, defragment_waste_percent: int, volume_limit: int | None = None
) -> dict[str, Any]:
    """The module etcd_summary_info documents the result. `status` is as in the answers of etcd_member_info."""
    return {key: status[key] for key in ("id", "leader", "version", "storage_version")} | {
        "alarms": sorted(f"{alarm['alarm']} {alarm['id']}" for alarm in status["alarms"]),
        "size_step": int(math.log(max(status["size"] / _SMALLEST_SIZE, 1), _SIZE_STEP)),
        "revision_step": status["revision"] // REVISION_STEP,
        "fragmented": is_fragmented(status, defragment_above, defragment_waste_percent),
        "needs_more_room": volume_limit is not None and volume_need(status["size"]) >= volume_limit,
    }


def of_leader(listed: Sequence[Mapping[str, Any]], auth_enabled: bool) -> dict[str, Any]:
    return {"listed": sorted(listed, key=lambda member: member["id"]), "auth_enabled": auth_enabled}
