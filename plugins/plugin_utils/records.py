"""Records: the lasting state of a store, a backup or a restore, as JSON in the annotation rolecall.dev/record.

The status cannot hold this state, because backup tools, GitOps and people re-create objects without their status and
with new UIDs. In a record, `of` names the object that it describes.
"""

from __future__ import annotations

import json
import re
import uuid
from collections import Counter

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

RECORD = "rolecall.dev/record"
FINAL = ("Completed", "Failed")

# The status also shows these keys of a store's record. A store that has no record yet gets them from its status.
REPORTED = ("formed", "clusterId", "dataVersion", "revisionFloor", "restore", "settled", "begun")


def identity(item: Object) -> str:
    return f"{item.get('kind')}/{item['metadata'].get('namespace')}/{item['metadata']['name']}"


def any_record(item: Object) -> Object:
    """The record on an object, whichever object it describes. Empty if it is missing or damaged."""
    try:
        record = json.loads(pods.annotations_of(item).get(RECORD, "{}"))
    except ValueError:
        return {}
    return record if isinstance(record, dict) and {"of", "id", "created"} <= record.keys() else {}


def own_record(item: Object) -> Object:
    """The record on an object, or {} if it describes another object from which this one was copied."""
    record = any_record(item)
    return record if record.get("of") == identity(item) else {}


def new_record(item: Object) -> Object:
    """A first record. `id` and `created` keep the object's first UID and creation time, even if it is re-created."""
    metadata = item["metadata"]
    return {"of": identity(item), "id": str(metadata["uid"]), "created": str(metadata["creationTimestamp"])}


def as_annotation(record: Object) -> dict[str, str]:
    return {RECORD: json.dumps(plain(record), sort_keys=True, separators=(",", ":"))}


def data_pvcs(cr: Object, pvcs: list[Object]) -> list[Object]:
    """The PVCs that belong to the store's pods, going by their names. Copies that someone has made are left out."""
    pattern = rf"data\d*-{re.escape(cr['metadata']['name'])}-(redis|[a-z]+-\d+)-\d{{1,2}}"
    return [pvc for pvc in pvcs if re.fullmatch(pattern, pvc["metadata"]["name"])]


def record_of_store(cr: Object, pvcs: list[Object]) -> Object:
    """The store's record. The one on the PVCs wins, because it describes the data.

    If the PVCs disagree, the majority ID and then the highest serial wins. The copy on the resource is used if no PVC
    has a record, for example because all were lost.
    """
    pvcs = list(filter(pods.not_terminating, data_pvcs(cr, pvcs)))
    own, found = own_record(cr), list(filter(None, map(any_record, pvcs)))
    if found:
        votes = Counter(record["id"] for record in found)
        record = max(found, key=lambda each: (votes[each["id"]], each["id"] == own.get("id"), each.get("serial", 0)))
        if record["of"] == identity(cr):
            return record
        # The PVCs were cloned from another store. Keep the facts about the data, under this store's identity.
        kept = {key: value for key, value in record.items() if key != "line"}
        return kept | new_record(cr) | {"clonedFrom": record["id"]}
    return own or new_record(cr) | _from_status(cr, pvcs)


def _from_status(cr: Object, pvcs: list[Object]) -> Object:
    """The first contents of a record, for a store that has none: what its status and its PVCs show."""
    status = plain(cr.get("status", {}))
    record = {key: status[key] for key in REPORTED if status.get(key)}
    restore = record.get("restore", {})
    in_place = restore.get("id") != cr["metadata"]["uid"]
    if restore and "restoreFrom" in cr["spec"] and (in_place or restore["phase"] in ("Growing", "Completed")):
        record["origin"] = {"asked": source_name(cr["spec"]["restoreFrom"])}
    if pvcs and not record.get("formed"):
        record["adopted"] = max(map(pods.created, [cr, *pvcs]))  # volumes whose history is not known
    elif not record and pods.condition(cr, "Available"):
        # A person has removed the record, to start again with no data. The store needs a new ID. With the old one, its
        # empty backups would count as successors of the old backups, and retention would prune those.
        record["id"] = str(uuid.uuid5(uuid.NAMESPACE_OID, "{uid}/{resourceVersion}".format(**cr["metadata"])))
    return record


def record_of_backup(backup: Object) -> Object:
    """The backup's record. Once the backup has finished, `result` holds its final status."""
    record, status = own_record(backup) or new_record(backup), plain(backup.get("status", {}))
    if "result" in record or status.get("phase") not in FINAL:
        return record
    result = {key: status[key] for key in status.keys() - {"conditions", "observedGeneration", "hookPending"}}
    return record | {"result": result} | ({"hookPending": True} if status.get("hookPending") else {})


def source_url(source: Object) -> str:
    """The s3:// or pvc:// URL of a source, in the form that Jobs report in status."""
    s3 = source.get("s3")
    root = f"s3://{s3['bucket']}" if s3 else f"pvc://{source['pvc']['claimName']}"
    folders = f"{(s3 or {}).get('prefix', '')}/{source.get('path', '')}".split("/")
    return "/".join([root, *filter(None, folders)]).removesuffix("/manifest.json")


def source_name(wanted: Object) -> str:
    """Names the source of a restoreFrom.

    Credentials and keys are left out, because they do not change which data it is.
    """
    return f"the backup {wanted['backup']}" if "backup" in wanted else source_url(wanted)
