"""The changes to the record for a RedisRestore, which replaces the data of a RedisCluster or a Redis.

The store moves to a new set of PVCs, and is loaded there like a new store with spec.restoreFrom.

From when the old servers are to stop until clients are let in again, the record has `replacing`:

- `id`, `uid` and `keepOldVolumes` are those of the RedisRestore.
- `from` and `to` name the two sets, and `before` has what the record said about the old data.
- `deadline` is when the copying must have started.
- `failure` is why the store returns to the old set. It is absent while the restore goes on.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.redis.volume_sets import next_set, set_of
from ..plugin_utils.wording import counted
from .restore_requests import restore_entered
from .store_record import updated_record

_ABOUT_THE_DATA = ("formed", "dataVersion", "line", "ancestors", "primary", "databases", "import")  # keys of the record


def redis_restore_begun(record: Object, request: Object, verified: Object, volumes: Object, now: float) -> Object:
    """Returns the changes to the record with which the store leaves its data for a backup's.

    The new data starts a backup lineage of its own, so that its backups never cause the old data's to be pruned.

    Args:
        request: The fact `request` of `redis_restore_view`.
        verified: From `redis_restore_check`.
        volumes: The `name` of the set of PVCs in use, and `all` the store's PVCs.
    """
    spec, entry = request["spec"], {"id": request["id"], "uid": request["uid"]}
    replacing = entry | {
        "keepOldVolumes": spec["keepOldVolumes"],
        "from": volumes["name"],
        "to": next_set([volumes["name"], *map(set_of, volumes["all"])]),
        "before": {key: record[key] for key in _ABOUT_THE_DATA if key in record},
        "deadline": int(now) + spec["startTimeoutSeconds"],
    }
    loading = {
        "source": json.dumps(plain(verified["source"])),
        "checksum": verified["checksum"] or "",
        "asked": records.source_name(spec),
    }
    return (
        dict.fromkeys(_ABOUT_THE_DATA)
        | {"line": f"{record['id']}-{request['id'][:8]}", "replacing": replacing, "loading": loading}
        | restore_entered(record, entry | {"phase": "Running", "message": "Clients are shut out."}, now)
    )


def redis_restore_loaded(record: Object, result: Object, now: float) -> Object:
    """Returns the changes to the record once all keys are copied. A RedisRestore can then no longer be given up.

    Args:
        result: What the Job that copied the keys has returned.
    """
    restore = {"message": "The data is restored.", "location": result["location"], "keys": result["keys"]}
    if evicted := result.get("evicted"):
        restore["message"] += f" The cache is full, and its maxmemory-policy has evicted {counted(evicted, 'key')}."
    changes = {"ancestors": result.get("ancestors")}
    if replacing := record.get("replacing"):
        restore |= {key: replacing[key] for key in ("id", "uid", "keepOldVolumes")} | {"phase": "Growing"}
        return changes | restore_entered(record, restore, now)
    origin = plain(record["origin"]) | {"location": result["location"]}
    return changes | {"origin": origin, "restore": restore | {"id": record["id"], "phase": "Completed"}}


def redis_restore_undone(record: Object, now: float) -> Object:
    """Returns the changes to the record with which the store is back on its old data, and the restore has failed."""
    replacing = record["replacing"]
    message = f"{replacing['failure']} The store has gone back to its old volumes, whose data is unchanged."
    entry = {"id": replacing["id"], "uid": replacing["uid"], "phase": "Failed", "message": message}
    return _old_data(record) | restore_entered(record, entry, now)


def redis_replaced_record(record: Object) -> Object:
    """Returns the record that the old PVCs keep. It describes their data, so that a store can start on them."""
    record = plain(record)
    ended = {
        key: each | {"phase": "Completed"} if each["phase"] == "Growing" else each
        for key, each in record["restores"].items()
    }
    return updated_record(record, _old_data(record) | {"restores": ended, "restore": None, "hooksDue": None})


def _old_data(record: Object) -> Object:
    return dict.fromkeys((*_ABOUT_THE_DATA, "replacing", "loading")) | dict(plain(record["replacing"]["before"]))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_replaced_record, redis_restore_begun, redis_restore_loaded, redis_restore_undone)
        return {function.__name__: function for function in functions}
