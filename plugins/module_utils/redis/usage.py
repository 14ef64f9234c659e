"""How much memory and disk a Redis server takes, from its INFO. Autoscaling and spec.storage.maxSize act on these."""

from __future__ import annotations

from collections.abc import Mapping

COMMAND = ("INFO", "memory", "persistence")


def usage(info: Mapping[str, str]) -> dict[str, int]:
    """The module redis_usage_info documents the result."""
    passing = sum(int(info.get(name, 0)) for name in ("mem_not_counted_for_evict", "mem_clients_normal"))
    memory, log = max(int(info["used_memory"]) - passing, 0), int(info.get("aof_current_size", 0))
    # A rewrite of the append-only file needs room for one snapshot, and a full sync leaves another on a replica.
    snapshot = min(memory, log) if info.get("aof_enabled") == "1" else memory
    return {"memory": memory, "disk": log + 2 * snapshot}
