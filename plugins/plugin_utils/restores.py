"""What a restore in place must know about the backups of the data that it replaces. All kinds of store share this."""

from __future__ import annotations

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from . import records


def earlier_backups(request: Object, backups: list[Object]) -> list[str]:
    """The unfinished backups that were asked for before this restore. Their owner may want to save the old data."""
    return [
        str(backup["metadata"]["name"])
        for backup in filter(pods.not_terminating, backups)
        if backup["spec"]["cluster"] == request["spec"]["cluster"]
        and pods.created(backup) <= request["created"]
        and "result" not in records.record_of_backup(backup)
    ]


def may_connect(job: Object, system_secret: str) -> bool:
    """Whether a Job can still log in to the store, and so could take the restored data for the old."""
    volumes = job["spec"]["template"]["spec"].get("volumes", [])
    logs_in = any(volume.get("secret", {}).get("secretName") == system_secret for volume in volumes)
    return logs_in and not any(pods.condition(job, end).get("status") == "True" for end in ("Complete", "Failed"))
