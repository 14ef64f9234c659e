"""What must be remembered about a store, a backup or a restore, as JSON in the annotation rolecall.dev/record.

Status cannot hold it: backup tools, GitOps and people create objects again without status, and with new UIDs.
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

# Status shows these keys of a store's record. For a store that has no record yet, it is their source.
REPORTED = ("formed", "clusterId", "dataVersion", "revisionFloor", "restore", "settled", "begun")


def identity(item: Object) -> str:
    return f"{item.get('kind')}/{item['metadata'].get('namespace')}/{item['metadata']['name']}"


def any_record(item: Object) -> Object:
    """The record on an object, whoever it is about. Empty if there is none, or if it is damaged."""
    try:
        record = json.loads(pods.annotations_of(item).get(RECORD, "{}"))
    except ValueError:
        return {}
    return record if isinstance(record, dict) and {"of", "id", "created"} <= record.keys() else {}


def own_record(item: Object) -> Object:
    """The record on an object, unless it was copied along with the rest of another object."""
    record = any_record(item)
    return record if record.get("of") == identity(item) else {}


def new_record(item: Object) -> Object:
    """`id` and `created` are the first UID and creation time that the object had."""
    metadata = item["metadata"]
    return {"of": identity(item), "id": str(metadata["uid"]), "created": str(metadata["creationTimestamp"])}


def as_annotation(record: Object) -> dict[str, str]:
    return {RECORD: json.dumps(plain(record), sort_keys=True, separators=(",", ":"))}


def data_claims(cr: Object, claims: list[Object]) -> list[Object]:
    """The claims of a store's own pods, and not someone's copies of them."""
    pattern = rf"data-{re.escape(cr['metadata']['name'])}-[a-z]+-\d+-\d{{1,2}}"
    return [claim for claim in claims if re.fullmatch(pattern, claim["metadata"]["name"])]


def record_of_store(cr: Object, claims: list[Object]) -> Object:
    """The record on the volumes wins, since it describes the data. The resource's own copy outlives their loss."""
    claims = list(filter(pods.not_terminating, data_claims(cr, claims)))
    own, found = own_record(cr), list(filter(None, map(any_record, claims)))
    if found:
        votes = Counter(record["id"] for record in found)
        record = max(found, key=lambda each: (votes[each["id"]], each["id"] == own.get("id"), each.get("serial", 0)))
        if record["of"] == identity(cr):
            return record
        # The volumes were cloned from another store. What is known about the data still holds.
        kept = {key: value for key, value in record.items() if key != "line"}
        return kept | new_record(cr) | {"clonedFrom": record["id"]}
    return own or new_record(cr) | _from_status(cr, claims)


def _from_status(cr: Object, claims: list[Object]) -> Object:
    status = plain(cr.get("status", {}))
    record = {key: status[key] for key in REPORTED if status.get(key)}
    restore = record.get("restore", {})
    in_place = restore.get("id") != cr["metadata"]["uid"]
    if restore and "restoreFrom" in cr["spec"] and (in_place or restore["phase"] in ("Growing", "Completed")):
        record["origin"] = {"asked": source_name(cr["spec"]["restoreFrom"])}
    if claims and not record.get("formed"):
        record["adopted"] = max(map(pods.created, [cr, *claims]))  # volumes whose history is not known
    elif not record and pods.condition(cr, "Available"):
        # A person has removed the record, to start again empty. Under its old ID, the empty store's backups would
        # pass for successors of the old ones, and push them out.
        record["id"] = str(uuid.uuid5(uuid.NAMESPACE_OID, "{uid}/{resourceVersion}".format(**cr["metadata"])))
    return record


def record_of_backup(backup: Object) -> Object:
    """`result` is its status, once it has ended."""
    record, status = own_record(backup) or new_record(backup), plain(backup.get("status", {}))
    if "result" in record or status.get("phase") not in FINAL:
        return record
    result = {key: status[key] for key in status.keys() - {"conditions", "observedGeneration", "hookPending"}}
    return record | {"result": result} | ({"hookPending": True} if status.get("hookPending") else {})


def source_url(source: Object) -> str:
    """A location as Jobs write it in status."""
    s3 = source.get("s3")
    root = f"s3://{s3['bucket']}" if s3 else f"pvc://{source['pvc']['claimName']}"
    folders = f"{(s3 or {}).get('prefix', '')}/{source.get('path', '')}".split("/")
    return "/".join([root, *filter(None, folders)]).removesuffix("/manifest.json")


def source_name(wanted: Object) -> str:
    """What a restoreFrom asks for, without the credentials and keys that only say how to get it."""
    return f"the backup {wanted['backup']}" if "backup" in wanted else source_url(wanted)
