"""Where backups go and come from. A source has `s3` or `pvc`, a `path`, and perhaps `encryption`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.quantities import quantity

_SOURCE_KEYS = ("s3", "pvc", "path", "encryption")


def backup_destination(backup: Object, cluster: Object) -> Object:
    """The `source` that the backup will be, and the `claim` that the operator keeps for it, if any.

    `cluster` is empty if there is none. The data of an earlier object of this name may still be found then.
    """
    own, usual = plain(backup["spec"]), plain(cluster.get("spec", {}).get("backup", {}))
    target = own if own.keys() & {"s3", "pvc"} else usual
    name, store = own["cluster"], backup["kind"].removesuffix("Backup").lower()
    created = re.sub(r"[-:]", "", records.record_of_backup(backup)["created"])
    folder = f"{created}-{backup['metadata']['name']}"
    source: Object = {"path": f"{backup['metadata']['namespace']}/{name}/{folder}"}
    if encryption := own.get("encryption") or usual.get("encryption"):
        source["encryption"] = encryption
    if "s3" in target:
        return {"source": source | {"s3": target["s3"]}, "claim": None}
    pvc = target.get("pvc", {})
    if "claimName" in pvc:
        return {"source": source | {"pvc": pvc}, "claim": None}
    claim = {"name": f"{name}-{store}-backups"}
    source["pvc"] = {"claimName": claim["name"]}
    if not cluster:
        return {"source": source, "claim": claim}
    all_data = int(quantity(cluster["spec"]["storage"]["size"])) * cluster["spec"].get("shards", 1)
    # A backup is taken to be a quarter of the volumes, as etcd's default quota is. Pruning comes after writing.
    all_data = all_data * max(usual["keep"] + 1 if usual.keys() & {"interval", "schedule"} else 0, 4) // 4
    claim["size"] = pvc.get("size", f"{-(-all_data // 2**20)}Mi")
    storage_class = pvc.get("storageClassName", cluster["spec"]["storage"].get("storageClassName"))
    return {"source": source, "claim": claim | {"class": storage_class}}


def backup_source(wanted: Object, backups: list[Object], job: Object | None = None) -> Object:
    """For a restoreFrom, and the backup object that it names. Without a `source`, it stands for a Job's state.

    `job` is the state of the restore's Job, which goes on with its source if the backup object is deleted.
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
    state = "does not exist. Name another, or a location" if not backups else "failed" if failed else "is not done yet"
    message = f"The backup {wanted['backup']} {state}."
    phase = "Failed" if failed else "Waiting"
    return {"source": None, "failed": failed, "absent": not backups, "phase": phase, "message": message}


def backup_needs(source: Object) -> list[Object]:
    """What a Job mounts. Without one of these its pod would wait, and say nothing."""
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
