"""The names and labels of backup objects."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from ..module_utils.kube.pods import Object

TRIGGER, DUE = "rolecall.dev/trigger", "rolecall.dev/due"
CLUSTER_UID = "rolecall.dev/cluster-uid"  # the `id` in the cluster's record
HAS_NEWER = "rolecall.dev/has-newer"  # on a completed backup that most runs of its store need not read
_TIME = "%Y%m%d-%H%M%S"


def scheduled_name(cluster: str, now: float) -> str:
    return f"{cluster}-{datetime.fromtimestamp(now, UTC):{_TIME}}"


def scheduled_at(backup: Object) -> float | None:
    """When the schedule requested this backup, or None if it is not a scheduled backup or is a renamed copy of one.

    The time is read from the name, because only the name is sure to survive when the object is re-created.
    """
    metadata = backup["metadata"]
    time = re.fullmatch(rf"{re.escape(backup['spec']['cluster'])}-(\d{{8}}-\d{{6}})", metadata["name"])
    if not time or metadata.get("labels", {}).get(TRIGGER) != "schedule":
        return None
    try:
        return datetime.strptime(time[1], _TIME).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
