"""Which restore an etcd cluster is to carry out. Each makes a seed: one new member's volume, filled by a Job.

The label `component` of a claim says what it is: `restore` for a seed, `server` for a member, `replaced` afterwards.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils import pods
from ..module_utils.etcd_log import EMPTY
from ..module_utils.etcd_paths import numbers
from ..module_utils.etcd_steps import Member, quorum_of
from ..module_utils.etcd_troubles import is_out_of_sight
from ..module_utils.plain import plain
from ..module_utils.pods import Object
from ..plugin_utils.rhythm import time_text
from .etcd_members import INDEX_LABEL, RESTORED, etcd_peer_url

COMPONENT, RESTORE = "app.kubernetes.io/component", "rolecall.dev/restore"
BILLION = 10**9
_FINAL = ("Completed", "Failed")
_TOGETHER = 60  # seconds by which a restore may be older than its cluster, as when one file has both


def etcd_claims(claims: list[Object], component: str) -> list[Object]:
    return [claim for claim in claims if claim["metadata"]["labels"].get(COMPONENT) == component]


def etcd_filled_seed(claims: list[Object]) -> Object | None:
    """Once there is one, the switch goes on whatever becomes of the request."""
    for claim in filter(pods.stays, etcd_claims(claims, "restore")):
        if RESTORED in pods.notes(claim):
            return {"claim": claim["metadata"]["name"], **json.loads(pods.notes(claim)[RESTORED])}
    return None


def etcd_restore(
    cr: Object, restores: list[Object], claims: list[Object], roster: Object, members: list[Member], now: float
) -> Object:
    """The `request` or null, the seeds that are `stale`, and whether the last restore has `grown` to its end."""
    members, status = plain(members), cr.get("status", {})
    request = _request(cr, plain(restores), roster)
    seeds = {claim["metadata"]["labels"][RESTORE]: claim for claim in etcd_claims(claims, "restore")}
    if request:
        seed = seeds.pop(request["id"], None)
        index = int(seed["metadata"]["labels"][INDEX_LABEL]) if seed else _free_index(roster, members)
        serves = any(member["healthy"] for member in members) or is_out_of_sight(members)
        refusal = f"{cr['metadata']['name']} has a quorum, and is left as it is. To replace its data, set spec.force."
        request |= {
            "refusal": refusal if serves and not request["spec"].get("force") else None,
            "has_claim": bool(seed),
            "index": index,
            "name": f"{cr['metadata']['name']}-etcd-{index}-0",
            "peer_url": etcd_peer_url(cr, index),
        }
    voters = [member for member in members if member["listed"] and member["healthy"] and member["ready"]]
    is_gone = status.get("formed") and volumes_are_gone(members)
    gone_since = status.get("volumesGoneSince", time_text(now)) if is_gone else None
    growing = status.get("restore", {}).get("phase") == "Growing"
    return {
        "request": request,
        "stale": [{"claim": claim["metadata"]["name"], "id": uid} for uid, claim in seeds.items() if pods.stays(claim)],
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


def etcd_restore_status(restore: Object, clusters: list[Object], restores: list[Object]) -> Object:
    """The status of an EtcdRestore, from that of its cluster."""
    own = {key: value for key, value in plain(restore.get("status", {})).items() if key in ("phase", "message")}
    name = restore["spec"]["cluster"]
    if own.get("phase") in _FINAL:
        return own
    if not clusters:
        return {"phase": "Pending", "message": f"spec.cluster: there is no EtcdCluster {name} in this namespace."}
    done = plain(clusters[0].get("status", {}).get("restore", {}))
    if done.get("id") == restore["metadata"]["uid"] and (done["phase"] != "Running" or _is_newest(restore, restores)):
        return {key: value for key, value in done.items() if key not in ("id", "keepOldVolumes")}
    if own.get("phase") == "Growing":
        return {
            "phase": "Completed",
            "message": "The data was restored. A later restore came, so the old volumes stay.",
        }
    if not _is_newest(restore, restores):
        return {"phase": "Failed", "message": "A later EtcdRestore of the same cluster has taken its place."}
    if _is_older_than(restore, clusters[0]):
        return {"phase": "Failed", "message": f"This is older than the EtcdCluster {name}, so it is not meant for it."}
    said = pods.condition(clusters[0], "Ready").get("message", "")
    return {
        "phase": "Pending",
        "message": f"Waiting for the next run of {name}, which needs a valid spec. {said}".strip(),
    }


def _request(cr: Object, restores: list[Object], roster: Object) -> Object | None:
    if not roster["founded"]:
        wanted = cr["spec"].get("restoreFrom")
        return {"id": cr["metadata"]["uid"], "spec": plain(wanted), "in_place": False} if wanted else None
    newest = _newest(cr["metadata"]["name"], restores)
    if not newest or not pods.stays(newest) or _is_older_than(newest, cr):
        return None
    last = cr.get("status", {}).get("restore", {})
    handled = last.get("id") == newest["metadata"]["uid"] and last["phase"] != "Running"
    if handled or newest.get("status", {}).get("phase") in ("Growing", *_FINAL):
        return None
    return {"id": newest["metadata"]["uid"], "spec": newest["spec"], "in_place": True}


def _newest(cluster: str, restores: list[Object]) -> Object | None:
    ours = [each for each in restores if each["spec"]["cluster"] == cluster]
    return max(ours, key=lambda each: (pods.created(each), each["metadata"]["name"]), default=None)


def _is_newest(restore: Object, restores: list[Object]) -> bool:
    newest = _newest(restore["spec"]["cluster"], restores) or restore
    return bool(newest["metadata"]["uid"] == restore["metadata"]["uid"])


def _is_older_than(restore: Object, cluster: Object) -> bool:
    return pods.created(restore) < pods.created(cluster) - _TOGETHER


def _free_index(roster: Object, members: list[Member]) -> int:
    """One is left out, for a learner that this very run may add."""
    following = max([roster["next"], *(member["index"] + 1 for member in members)])
    return int(following + 1 if roster["founded"] else roster["members"][0]["index"])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            etcd_claims,
            etcd_filled_seed,
            etcd_restore,
            etcd_restore_status,
            etcd_revision_bump,
        )
        return {function.__name__: function for function in functions}
