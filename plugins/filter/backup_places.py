"""Filters for where a backup is written to and read from.

A location is called a source: a dict with `s3` or `pvc`, a `path`, and optionally `encryption`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records, sizes
from ..plugin_utils.quantities import quantity

_SOURCE_KEYS = ("s3", "pvc", "path", "encryption")


def backup_destination(backup: Object, cluster: Object) -> Object:
    """Returns where a backup will be written.

    Args:
        backup: A backup object, such as an EtcdBackup.
        cluster: Its store's resource, or {} if that does not exist. The result can then still be used to search for the
            data of an earlier backup object of this name.

    Returns:
        The destination.
        source: The location, with `s3` or `pvc`, a `path`, and perhaps `encryption`.
        managed_pvc: The `name`, `size` and `class` of the PVC that the operator creates for backups, or null.
    """
    from_backup, from_cluster = plain(backup["spec"]), plain(cluster.get("spec", {}).get("backup", {}))
    target = from_backup if from_backup.keys() & {"s3", "pvc"} else from_cluster
    name, store = from_backup["cluster"], backup["kind"].removesuffix("Backup").lower()
    created = re.sub(r"[-:]", "", records.record_of_backup(backup)["created"])
    folder = f"{created}-{backup['metadata']['name']}"
    source: Object = {"path": f"{backup['metadata']['namespace']}/{name}/{folder}"}
    if encryption := from_backup.get("encryption") or from_cluster.get("encryption"):
        source["encryption"] = encryption
    if "s3" in target:
        return {"source": source | {"s3": target["s3"]}, "managed_pvc": None}
    pvc = target.get("pvc", {})
    if "claimName" in pvc:
        return {"source": source | {"pvc": pvc}, "managed_pvc": None}
    managed_pvc = {"name": f"{name}-{store}-backups"}
    source["pvc"] = {"claimName": managed_pvc["name"]}
    if not cluster:
        return {"source": source, "managed_pvc": managed_pvc}
    sized = sizes.with_chosen_sizes(cluster, records.own_record(cluster))["spec"]
    size_bytes = int(quantity(sized["storage"]["size"])) * sized.get("shards", 1)
    # The default size assumes that one backup is a quarter of the data volumes, as etcd's default quota is. It has room
    # for one more than `keep`, because old backups are pruned only after the new one is written.
    scheduled = from_cluster["keep"] + 1 if from_cluster.keys() & {"interval", "schedule"} else 0
    size_bytes = size_bytes * max(scheduled, 4) // 4
    managed_pvc["size"] = pvc.get("size", f"{-(-size_bytes // 2**20)}Mi")
    storage_class = pvc.get("storageClassName", cluster["spec"]["storage"].get("storageClassName"))
    return {"source": source, "managed_pvc": managed_pvc | {"class": storage_class}}


def backup_source(wanted: Object, backups: list[Object], job: Object | None = None) -> Object:
    """Finds the location of the backup that a restore asks for.

    Args:
        wanted: A restoreFrom, or the spec of a restore object.
        backups: A list with the backup object that `wanted` names, or [] if there is none.
        job: The state of the restore's Job, from `job_state`. A Job continues with its own source if the backup object
            is deleted.

    Returns:
        The location, or why there is none.
        source: The location, with `s3` or `pvc`, a `path`, and perhaps `encryption`. Null if there is nothing to read.
        checksum: The checksum that the backup must have, or null if no backup object was named.
        failed: Whether waiting cannot help, because the backup failed or does not exist.
        phase: Waiting or Failed, as in a Job's state. Present only if `source` is null.
        message: What is wrong. Present only if `source` is null.
    """
    given = {key: value for key, value in plain(wanted).items() if key in _SOURCE_KEYS}
    if "backup" not in wanted:
        return {"source": given, "checksum": None, "revision": 0, "failed": False}
    if not backups and (earlier := plain((job or {}).get("found", {}))).get("backup") == wanted["backup"]:
        return dict(earlier | {"source": earlier["source"] | given})
    status = records.record_of_backup(backups[0]).get("result", {}) if backups else {}
    if status.get("phase") == "Completed":
        facts = {"checksum": status["checksum"], "revision": status.get("revision", 0), "failed": False}
        return facts | {"source": status["source"] | given, "backup": wanted["backup"]}
    failed = not backups or status.get("phase") == "Failed"
    if not backups:
        state = "does not exist. Name another backup, or give its location with s3 or pvc"
    else:
        state = "failed, so it cannot be restored. Name another backup" if failed else "is not done yet"
    message = f"The backup {wanted['backup']} {state}."
    phase = "Failed" if failed else "Waiting"
    return {"source": None, "failed": failed, "absent": not backups, "phase": phase, "message": message}


def backup_needs(source: Object) -> list[Object]:
    """Lists the objects and Secret keys that a Job needs to reach a backup. If one is missing, its pod silently waits.

    Args:
        source: A backup's location, from `backup_source` or `backup_destination`.

    Returns:
        One item for each object.
        field: The spec field that names it.
        kind: Its kind.
        name: Its name.
        entries: The keys that a Secret must have.
    """
    s3, pvc = source.get("s3", {}), source.get("pvc", {})
    needs = [
        ("s3.secretName", "Secret", s3.get("secretName"), ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]),
        ("s3.caSecretName", "Secret", s3.get("caSecretName"), ["ca.crt"]),
        ("s3.serviceAccountName", "ServiceAccount", s3.get("serviceAccountName"), []),
        ("encryption.secretName", "Secret", source.get("encryption", {}).get("secretName"), ["key"]),
        ("pvc.claimName", "PersistentVolumeClaim", pvc.get("claimName"), []),
    ]
    return [dict(zip(("field", "kind", "name", "entries"), need, strict=True)) for need in needs if need[2]]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (backup_destination, backup_needs, backup_source)}
