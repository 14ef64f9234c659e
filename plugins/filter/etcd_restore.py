"""Which restore an etcd cluster is to carry out. Each makes a seed: one new member's volume, filled by a Job.

The label `component` of a claim says what it is: `restore` for a seed, `server` for a member, `replaced` afterwards.
An EtcdRestore is known by its name and spec, which stay the same when it is created again. The store's record lists
those that have ended, under `restores`, and none of them is carried out again.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.etcd.log import EMPTY
from ..module_utils.findings import name_list
from ..module_utils.kube import pods
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.etcd.diagnosis import is_out_of_sight
from ..plugin_utils.etcd.steps import Member, quorum_of
from ..plugin_utils.etcd.upgrade_paths import numbers
from ..plugin_utils.schedule import time_text
from .etcd_members import INDEX_LABEL, RESTORED, etcd_peer_url
from .store_record import ARRIVAL_SECONDS

COMPONENT, RESTORE = "app.kubernetes.io/component", "rolecall.dev/restore"
BILLION = 10**9
_TOGETHER = 60  # seconds by which a restore may be older than its cluster, as when one file has both
_RESTORE_FROM = "creation"  # the ID of the restore that spec.restoreFrom asks for
_SHOWN = ("phase", "message", "location", "keys", "revision")
_MOST_DETAILED = 10  # of older restores, the record keeps only how they ended


def etcd_claims(claims: list[Object], component: str) -> list[Object]:
    return [claim for claim in claims if claim["metadata"]["labels"].get(COMPONENT) == component]


def etcd_filled_seed(claims: list[Object]) -> Object | None:
    """Once there is one, the switch goes on whatever becomes of the request."""
    for claim in filter(pods.not_terminating, etcd_claims(claims, "restore")):
        if RESTORED in pods.annotations_of(claim):
            return {"claim": claim["metadata"]["name"], **json.loads(pods.annotations_of(claim)[RESTORED])}
    return None


def etcd_recorded_claims(claims: list[Object]) -> list[Object]:
    """The claims that carry the store's record: a seed from the moment that it is filled, else the members'."""
    filled = [
        claim
        for claim in etcd_claims(claims, "restore")
        if pods.not_terminating(claim) and RESTORED in pods.annotations_of(claim)
    ]
    return filled or etcd_claims(claims, "server")


def etcd_restore_id(restore: Object) -> str:
    return checksum_of([restore["metadata"]["name"], plain(restore["spec"])])


def etcd_restore_requests(record: Object, cr: Object, restores: list[Object]) -> Object:
    """The one EtcdRestore that is `wanted`, or null, and the record's `restores` with all the others entered."""
    record = plain(record)
    ended, waiting = dict(record.get("restores", {})), []
    for restore in (each for each in plain(restores) if each["spec"]["cluster"] == cr["metadata"]["name"]):
        if etcd_restore_id(restore) in ended:
            continue
        if outcome := _known_outcome(restore, record):
            ended[etcd_restore_id(restore)] = outcome
        elif pods.not_terminating(restore):
            waiting.append(restore)
    waiting.sort(key=lambda each: (pods.created(each), each["metadata"]["name"]))
    wanted = None
    for restore in waiting:
        if failure := _why_not_meant(restore, waiting, record, cr):
            ended[etcd_restore_id(restore)] = {"phase": "Failed", "message": failure, "uid": restore["metadata"]["uid"]}
        else:
            wanted = restore
    return {"wanted": wanted, "restores": ended or None}


def etcd_restore_entered(record: Object, restore: Object, now: float) -> Object:
    """The changes to the record that enter how a restore stands. `restore` has the fields of status.restore."""
    record, restore = plain(record), plain(restore)
    ended = record.get("restores", {})
    # A restore whose cluster is still growing when the next one comes has restored its data too.
    if restore["phase"] == "Growing":
        overtaken = {
            "phase": "Completed",
            "message": "The data was restored. A later restore came, so the old volumes stay.",
        }
        ended = {key: each | overtaken if each["phase"] == "Growing" else each for key, each in ended.items()}
    if restore["id"] != _RESTORE_FROM:
        entry = {key: value for key, value in restore.items() if key not in ("id", "keepOldVolumes")}
        # A restore that began before there was a record has its UID as its ID.
        key = next((key for key, each in ended.items() if each.get("uid") == restore["id"] != key), restore["id"])
        ended = ended | {key: {"time": time_text(now)} | record.get("restores", {}).get(key, {}) | entry}
    older = sorted(ended, key=lambda key: ended[key].get("time", ""))[:-_MOST_DETAILED]
    ended = ended | {key: {name: ended[key][name] for name in ("phase", "time") if name in ended[key]} for key in older}
    shown = {key: value for key, value in restore.items() if key != "uid"}
    return {"restores": ended or None} | ({} if restore["phase"] == "Failed" else {"restore": shown})


def etcd_restore(cr: Object, facts: Object, roster: Object, members: list[Member], now: float) -> Object:
    """The `request` or null, the seeds that are `stale`, and whether the last restore has `grown` to its end.

    `facts` has the store's `record`, all its `claims`, and the EtcdRestore that is `wanted`, or null.
    """
    members, record, claims = plain(members), facts["record"], facts["claims"]
    request = _request(cr, plain(facts["wanted"]), roster, now)
    seeds = {claim["metadata"]["labels"][RESTORE]: claim for claim in etcd_claims(claims, "restore")}
    if request:
        seed = seeds.pop(request["id"], None)
        index = int(seed["metadata"]["labels"][INDEX_LABEL]) if seed else _free_index(roster, members)
        serves = any(member["healthy"] for member in members) or is_out_of_sight(members)
        refusal = (
            f"{cr['metadata']['name']} has a quorum, and is left as it is. To replace its data, set spec.force in a "
            "new EtcdRestore."
        )
        request |= {
            "refusal": refusal if serves and not request["spec"].get("force") else None,
            "has_claim": bool(seed),
            "index": index,
            "name": f"{cr['metadata']['name']}-etcd-{index}-0",
            "peer_url": etcd_peer_url(cr, index),
        }
    voters = [member for member in members if member["listed"] and member["healthy"] and member["ready"]]
    is_gone = record.get("formed") and volumes_are_gone(members)
    gone_since = cr.get("status", {}).get("volumesGoneSince", time_text(now)) if is_gone else None
    growing = record.get("restore", {}).get("phase") == "Growing"
    return {
        "request": request,
        "stale": [
            {"claim": claim["metadata"]["name"], "id": uid}
            for uid, claim in seeds.items()
            if pods.not_terminating(claim)
        ],
        "gone_since": gone_since,
        "gone_for_good": bool(gone_since) and pods.timestamp(gone_since) + cr["spec"]["healing"]["graceSeconds"] <= now,
        "growing": growing,
        "grown": growing and len(voters) >= cr["spec"]["size"] and not any(member["alarms"] for member in members),
    }


def etcd_revision_bump(version: str, floor: int, backed_up: int) -> int:
    """Enough to start a billion above any revision that a client has seen. 0 if this release cannot."""
    if numbers(version) < (3, 4, 27) or (3, 5) <= numbers(version) < (3, 5, 10):
        return 0
    return max(floor + 2 * BILLION - backed_up // BILLION * BILLION, BILLION)


def volumes_are_gone(members: list[Member]) -> bool:
    """So many that no quorum can return. A node that is down, or a pod that crashes, may still have its data."""
    voters = [member for member in members if member["served"]]
    gone = [each for each in voters if not each["ip"] and (not each["holds_data"] or each["dead"] == EMPTY)]
    too_few = bool(gone) and len(voters) - len(gone) < quorum_of(len(voters))
    return not members or (too_few and not any(member["healthy"] for member in members))


def etcd_restore_status(restore: Object, clusters: list[Object]) -> Object:
    """The `status` of an EtcdRestore, the `record` to write on it or null, and whether it `is_repeat`."""
    own, name = records.own_record(restore), restore["spec"]["cluster"]
    if own.get("request") == etcd_restore_id(restore):
        return {"status": own["result"], "record": None, "is_repeat": False}
    record = records.record_of_store(clusters[0], []) if clusters else {}
    entry = record.get("restores", {}).get(etcd_restore_id(restore)) or _known_outcome(restore, record)
    if not entry:
        return {"status": _progress(restore, clusters), "record": None, "is_repeat": False}
    status = {"message": ""} | {key: value for key, value in entry.items() if key in _SHOWN}
    if status["phase"] not in records.FINAL:
        return {"status": status, "record": None, "is_repeat": False}
    is_repeat = entry.get("uid") != restore["metadata"]["uid"]
    if is_repeat:
        ended = "was carried out" if status["phase"] == "Completed" else "failed"
        status["message"] = (
            f"An EtcdRestore with this name and spec {ended} {'at ' + entry['time'] if 'time' in entry else 'before'}, "
            f"and is not run again. To restore {name} now, create one with another name. {status['message']}"
        ).strip()
        # Someone who repeats the steps of the last recovery must not be told that all is well.
        if pods.condition(clusters[0], "Stalled").get("reason") in ("QuorumLost", "VolumesMissing"):
            return {"status": {"phase": "Pending", "message": status["message"]}, "record": None, "is_repeat": True}
    written = records.new_record(restore) | {"request": etcd_restore_id(restore), "result": status}
    return {"status": status, "record": written, "is_repeat": is_repeat}


def _progress(restore: Object, clusters: list[Object]) -> Object:
    name = restore["spec"]["cluster"]
    if not clusters:
        return {"phase": "Pending", "message": f"spec.cluster: there is no EtcdCluster {name} in this namespace."}
    doing = clusters[0].get("status", {}).get("restore", {})
    if (doing.get("id"), doing.get("phase")) == (etcd_restore_id(restore), "Running"):
        return {"phase": "Running", "message": doing["message"]}
    said = pods.condition(clusters[0], "Ready").get("message", "")
    return {
        "phase": "Pending",
        "message": f"Waiting for the next run of {name}, which needs a valid spec. {said}".strip(),
    }


def _known_outcome(restore: Object, record: Object) -> Object | None:
    """How a restore went that the record's list lacks: by the object itself, or by its UID in an older status."""
    own, uid, last = records.own_record(restore), restore["metadata"]["uid"], record.get("restore", {})
    found = plain(restore.get("status", {}))
    if own.get("request") == etcd_restore_id(restore):
        found = own["result"]
    elif last.get("id") == uid and last["phase"] != "Running":
        found = last
    elif found.get("phase") == "Growing":
        found = found | {"phase": "Completed"}
    if found.get("phase") not in ("Growing", *records.FINAL):
        return None
    return {key: value for key, value in found.items() if key in _SHOWN} | {"uid": uid}


def _why_not_meant(restore: Object, waiting: list[Object], record: Object, cr: Object) -> str | None:
    """A restore that comes together with its cluster may be an old one that was kept in a repository."""
    name, created = cr["metadata"]["name"], pods.created(restore)
    came_along = [each for each in waiting if pods.created(each) <= pods.created(cr) + _TOGETHER]
    advice = "Nothing was restored. If you do mean it, create an EtcdRestore with another name"
    if created < pods.timestamp(record["created"]) - _TOGETHER:
        return f"This is older than the EtcdCluster {name}, so it is not meant for it."
    if "adopted" in record and created <= record["adopted"] + ARRIVAL_SECONDS:
        return (
            f"This came together with volumes that have no record, so it may have been carried out before. {advice} "
            f"after {time_text(record['adopted'] + ARRIVAL_SECONDS)}."
        )
    if not record.get("formed") and restore in came_along:
        if "restoreFrom" in cr["spec"]:
            return f"This came together with {name}, which starts from its spec.restoreFrom. {advice}."
        if len(came_along) > 1:
            choices = name_list(each["metadata"]["name"] for each in came_along)
            return f"Several restores came together with {name}, in no known order: {choices}. {advice}."
    return None if restore is waiting[-1] else "A later EtcdRestore of the same cluster has taken its place."


def _request(cr: Object, wanted: Object | None, roster: Object, now: float) -> Object | None:
    if not roster["founded"]:
        source = cr["spec"].get("restoreFrom")
        return {"id": _RESTORE_FROM, "spec": plain(source), "in_place": False, "is_new": False} if source else None
    if not wanted:
        return None
    return {
        "id": etcd_restore_id(wanted),
        "uid": wanted["metadata"]["uid"],
        "spec": wanted["spec"],
        "in_place": True,
        "is_new": now < pods.created(wanted) + ARRIVAL_SECONDS,  # so its backup object may still be on its way
    }


def etcd_last_backup(backups: list[Object], name: str, cluster_id: str) -> str | None:
    """The name of the latest good backup of this very cluster, by etcd's own ID of it."""
    results = {
        each["metadata"]["name"]: records.record_of_backup(each).get("result", {})
        for each in backups
        if pods.not_terminating(each) and each["spec"]["cluster"] == name
    }
    usable = [(result["time"], each) for each, result in results.items() if result.get("clusterId") == cluster_id]
    return str(max(usable)[1]) if usable else None


def _free_index(roster: Object, members: list[Member]) -> int:
    """One is left out, for a learner that this very run may add."""
    following = max([roster["next"], *(member["index"] + 1 for member in members)])
    return int(following + 1 if roster["founded"] else roster["members"][0]["index"])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            etcd_claims,
            etcd_filled_seed,
            etcd_last_backup,
            etcd_recorded_claims,
            etcd_restore,
            etcd_restore_entered,
            etcd_restore_requests,
            etcd_restore_status,
            etcd_revision_bump,
        )
        return {function.__name__: function for function in functions}
