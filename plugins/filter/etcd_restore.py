"""Works out the next part of an etcd cluster's restore.

A restore first makes a seed: the PVC of the new cluster's first member, which a Job fills from the backup. The
`component` label of a PVC is `restore` for a seed, `server` for a member, and `replaced` for a member of the cluster
that a restore has replaced.

restore_requests.py chooses among the EtcdRestores.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.etcd.log import EMPTY
from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.etcd.diagnosis import is_unreachable_for_operator
from ..plugin_utils.etcd.members import Member, quorum_of
from ..plugin_utils.etcd.upgrade_paths import numbers
from ..plugin_utils.schedule import time_text
from .etcd_members import INDEX_LABEL, RESTORED, etcd_peer_url
from .restore_requests import RESTORE_FROM, restore_id
from .store_record import ARRIVAL_SECONDS

COMPONENT = "app.kubernetes.io/component"
RESTORE = "rolecall.dev/restore"
BILLION = 10**9


def etcd_pvcs(pvcs: list[Object], component: str) -> list[Object]:
    """Returns the PVCs whose label app.kubernetes.io/component has the value `component`."""
    return [pvc for pvc in pvcs if pvc["metadata"]["labels"].get(COMPONENT) == component]


def etcd_filled_seed(pvcs: list[Object]) -> Object | None:
    """Returns the result of the restore whose seed is filled, with the name of its `pvc`, or None.

    From then on the switch to the restored data goes ahead, even if the EtcdRestore is deleted.
    """
    for pvc in filter(pods.not_terminating, etcd_pvcs(pvcs, "restore")):
        if RESTORED in pods.annotations_of(pvc):
            return {"pvc": pvc["metadata"]["name"], **json.loads(pods.annotations_of(pvc)[RESTORED])}
    return None


def etcd_pvcs_with_record(pvcs: list[Object]) -> list[Object]:
    """Returns the PVCs that carry the store's record: the seed once it is filled, otherwise the members' PVCs."""
    filled = [
        pvc for pvc in etcd_pvcs(pvcs, "restore") if pods.not_terminating(pvc) and RESTORED in pods.annotations_of(pvc)
    ]
    return filled or etcd_pvcs(pvcs, "server")


def etcd_restore(cr: Object, facts: Object, k8s_state: Object, members: list[Member], now: float) -> Object:
    """Returns the restore work for this run.

    `facts` has the store's `record`, all its `pvcs`, the `requests` from restore_requests, and the `size` to grow
    to. `allowed` says that the spec is good enough to restore on, and `automatic` that it is for an automatic restore.

    The result has the `request` to carry out or null, and the `stale` seeds that no request needs. `gone_since` is
    when too few volumes were left for a quorum. The last restore is `growing` until its cluster has its full size.
    `view` is the key `restore` of etcd_view.

    Args:
        k8s_state: The result of `etcd_k8s_state`.
        members: The result of `etcd_members`.
    """
    members, record, pvcs = plain(members), facts["record"], facts["pvcs"]
    request = _request(cr, plain(facts["requests"]["wanted"]), k8s_state, now)
    seeds = {pvc["metadata"]["labels"][RESTORE]: pvc for pvc in etcd_pvcs(pvcs, "restore")}
    if request:
        seed = seeds.pop(request["id"], None)
        index = int(seed["metadata"]["labels"][INDEX_LABEL]) if seed else _free_index(k8s_state, members)
        serves = any(member["healthy"] for member in members) or is_unreachable_for_operator(members)
        refusal = (
            f"{cr['metadata']['name']} still has a quorum, so nothing was restored. To replace its data anyway, "
            "set spec.force in a new EtcdRestore."
        )
        request |= {
            "refusal": refusal if serves and not request["spec"].get("force") else None,
            "has_pvc": bool(seed),
            "index": index,
            "name": f"{cr['metadata']['name']}-etcd-{index}-0",
            "peer_url": etcd_peer_url(cr, index),
        }
    voters = [member for member in members if member["listed"] and member["healthy"] and member["ready"]]
    is_gone = record.get("formed") and volumes_are_gone(members)
    gone_since = cr.get("status", {}).get("volumesGoneSince", time_text(now)) if is_gone else None
    growing = record.get("restore", {}).get("phase") == "Growing"
    grown = growing and len(voters) >= facts["size"] and not any(member["alarms"] for member in members)
    expired = bool(gone_since) and pods.timestamp(gone_since) + cr["spec"]["healing"]["graceSeconds"] <= now
    stale = [{"pvc": pvc["metadata"]["name"], "id": uid} for uid, pvc in seeds.items() if pods.not_terminating(pvc)]
    return {
        "request": request,
        "stale": stale,
        "gone_since": gone_since,
        "growing": growing and not grown,
        "view": {
            "requested": bool(request and facts["allowed"]),
            "awaited": bool(request and not request["in_place"]),
            "grown": grown and not request,
            "volumes_gone": expired and facts["automatic"] and not request,
            "needs_cleanup": bool(stale) or plain(facts["requests"]["restores"]) != plain(record.get("restores")),
        },
    }


def etcd_revision_bump(version: str, floor: int, backed_up: int) -> int:
    """Returns how much a restore adds to the revision, or 0 if this release of etcd cannot do that.

    The restored cluster starts at least a billion above any revision that a client has seen.

    Args:
        version: An etcd release, such as 3.5.16.
        floor: The `revisionFloor` in the store's record.
        backed_up: The revision of the backup.
    """
    if numbers(version) < (3, 4, 27) or (3, 5) <= numbers(version) < (3, 5, 10):
        return 0
    return max(floor + 2 * BILLION - backed_up // BILLION * BILLION, BILLION)


def volumes_are_gone(members: list[Member]) -> bool:
    """Whether so many volumes are deleted or empty that no quorum can return.

    A member whose node is down, or whose pod crashes, does not count: it may still have its data.
    """
    voters = [member for member in members if member["template_serves"]]
    gone = [each for each in voters if not each["ip"] and (not each["holds_data"] or each["dead"] == EMPTY)]
    too_few = bool(gone) and len(voters) - len(gone) < quorum_of(len(voters))
    return not members or (too_few and not any(member["healthy"] for member in members))


def _request(cr: Object, wanted: Object | None, k8s_state: Object, now: float) -> Object | None:
    """Returns what to restore: spec.restoreFrom for a new cluster, or the `wanted` EtcdRestore for an existing one."""
    if not k8s_state["bootstrapped"]:
        source = cr["spec"].get("restoreFrom")
        return {"id": RESTORE_FROM, "spec": plain(source), "in_place": False, "is_new": False} if source else None
    if not wanted:
        return None
    return {
        "id": restore_id(wanted),
        "uid": wanted["metadata"]["uid"],
        "spec": wanted["spec"],
        "in_place": True,
        "is_new": now < pods.created(wanted) + ARRIVAL_SECONDS,  # its EtcdBackup may not have been created yet
    }


def etcd_last_backup(backups: list[Object], name: str, cluster_id: str) -> Object | None:
    """Returns the `name` and `time` of the latest completed backup with this etcd cluster ID, or None.

    Args:
        backups: The EtcdBackups of the namespace.
        name: The name of the EtcdCluster.
        cluster_id: etcd's ID of the cluster, in hexadecimal.
    """
    results = {
        each["metadata"]["name"]: records.record_of_backup(each).get("result", {})
        for each in backups
        if pods.not_terminating(each) and each["spec"]["cluster"] == name
    }
    usable = [(result["time"], each) for each, result in results.items() if result.get("clusterId") == cluster_id]
    return dict(zip(("time", "name"), map(str, max(usable)), strict=True)) if usable else None


def _free_index(k8s_state: Object, members: list[Member]) -> int:
    """Returns the member number for a seed. It skips one, because this same run may add a learner."""
    following = max([k8s_state["next"], *(member["index"] + 1 for member in members)])
    return int(following + 1 if k8s_state["bootstrapped"] else k8s_state["members"][0]["index"])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            etcd_pvcs,
            etcd_filled_seed,
            etcd_last_backup,
            etcd_pvcs_with_record,
            etcd_restore,
            etcd_revision_bump,
        )
        return {function.__name__: function for function in functions}
