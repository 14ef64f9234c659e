"""Works out which Kubernetes objects an etcd cluster needs for the members that it has now."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object, annotations_of, not_terminating
from ..module_utils.plain import plain
from ..plugin_utils.etcd.members import Member, quorum_of
from .etcd_members import BOOTSTRAPPING
from .etcd_versions import PEER_ADDRESSING

# etcd reads --initial-cluster only on an empty volume, and exits if the list does not name it. Every member that has
# ever started gets this list. If its volume is emptied, it can then neither bootstrap a new cluster nor rejoin under
# its old ID without data.
JOINED = "has-joined=http://nowhere.invalid:2380"


def etcd_workloads(members: list[Member], etcd: Object, k8s_state: Object, certificates: str, on_trial: bool) -> Object:
    """Returns what the templates of the members' objects need. It does not depend on the step that the run takes.

    `etcd` is from etcd_view, and `certificates` is a checksum of the certificates for the pods. `on_trial` says that
    an upgrade is rolling and can still be rolled back. The result has:

    cluster_id          etcd's cluster ID, or `founding` while the first members start
    members             the members that should have a StatefulSet, with their settings
    template_verified   the desired pod template may be given to all members
    quorum              minAvailable of the PodDisruptionBudget
    new_objects         the names of the PVCs and StatefulSets of the members that have never started
    missing_cluster_id  members whose PVC is not annotated with the cluster ID yet
    could_bootstrap     pods that were started to bootstrap the cluster, which now exists
    relabel             pods whose voter label or certificates annotation must change

    Args:
        members: The result of `etcd_members`.
        k8s_state: The result of `etcd_k8s_state`.
    """
    members = plain(members)
    leader = next(member for member in members if member["leader"]) if etcd["leader"] else None
    cluster_id = leader["cluster_id"] if leader else k8s_state["cluster_id"]
    bootstrapping = not (leader or k8s_state["bootstrapped"])
    if leader:
        kept = [member for member in members if member["listed"]]
        new_members = [member for member in kept if not member["started"]]
    else:
        # No client depends on a member that is still announced, and a new cluster may need it for its quorum.
        ours = [member for member in members if not member["foreign"]]
        new_members = [member for member in ours if bootstrapping or member["announced"]]
        kept = [member for member in ours if member["has_resources"] or member in new_members]
    # A pod that is lost during a rollout comes back on its old template, until one member has shown that the new one
    # works. In an upgrade, that lasts until the point of no return.
    new_template_works = any(each["healthy"] and not each["outdated"] for each in members)
    template_verified = bootstrapping or (new_template_works and etcd["spec_is_usable"] and not on_trial)
    # Clients are admitted once every voter has started. Until then, a voter could still rejoin on an empty volume.
    has_clients = any(member["template_serves"] and member["started"] for member in kept)
    admits = has_clients or all(member["started"] or member["learner"] for member in kept)
    workloads = [
        {key: member[key] for key in ("index", "name", "statefulset")}
        | {
            "serves": admits and not member["learner"]
            if leader
            else member["template_serves"] and member not in new_members,
            "initial_cluster": _initial_cluster(kept) if member in new_members else JOINED,
            "updated": template_verified or member["updated"] or member in new_members,
            "needs_pvc": member in new_members and not member["has_pvc"],
        }
        for member in kept
    ]
    return {
        "cluster_id": BOOTSTRAPPING if bootstrapping else cluster_id,
        "members": workloads,
        "template_verified": template_verified,
        "quorum": quorum_of(sum(bool(each["serves"]) for each in workloads)),
        "new_objects": [name for each in new_members for name in (f"data-{each['name']}", each["statefulset"])],
        "missing_cluster_id": [
            member["name"] for member in kept if leader and member["has_pvc"] and member["pvc_cluster_id"] != cluster_id
        ],
        "could_bootstrap": [member["name"] for member in kept if member["bootstrapping"] and not bootstrapping],
        "relabel": _relabel(kept, workloads, etcd["is_stable"], certificates),
    }


def etcd_trial_workloads(k8s_state: Object, name: str) -> Object:
    """Like `etcd_workloads`, for the dry run of a new pod template, which comes before etcd is asked.

    It has one member with the desired template: one that exists, or else the next.

    Args:
        k8s_state: The result of `etcd_k8s_state`.
        name: The name of the EtcdCluster.
    """
    member = next(iter(k8s_state["members"]), {"index": k8s_state["next"], "template_serves": False})
    statefulset = f"{name}-etcd-{member['index']}"
    trial = {"index": member["index"], "name": f"{statefulset}-0", "statefulset": statefulset}
    return {
        "cluster_id": k8s_state["cluster_id"] or BOOTSTRAPPING,
        "members": [trial | {"serves": bool(member["template_serves"]), "updated": True, "needs_pvc": False}],
    }


def etcd_with_domain(cr: Object, pvcs: list[Object], domain: str) -> Object:
    """Returns the EtcdCluster with spec.clusterDomain. If the spec has none, the one that its volumes record wins.

    Members know each other by name, so the domain must stay as it is even if the operator comes to find another.

    Args:
        domain: The cluster's DNS domain, as the operator has found it.
    """
    recorded = [annotations_of(pvc).get(PEER_ADDRESSING, "").partition(" ")[2] for pvc in pvcs if not_terminating(pvc)]
    resource = plain(cr)
    return {**resource, "spec": {"clusterDomain": next(filter(None, recorded), domain)} | resource["spec"]}


def _initial_cluster(members: list[Member]) -> str:
    return ",".join(f"{member['name']}={member['peer_url']}" for member in members)


def _relabel(kept: list[Member], workloads: list[Object], is_stable: bool, certificates: str) -> list[Object]:
    """Returns the pods that must join or leave the client Service, or that must reload their certificates.

    A member whose removal has begun stays out of the Service while the others can serve its clients.
    """
    changes = []
    for member, workload in zip(kept, workloads, strict=True):
        leaves = member["removed"] and is_stable and len(kept) > 1
        serves = workload["serves"] and not leaves
        if member["uid"] and (serves, certificates) != (member["pod_serves"], member["certificates"]):
            changes.append({"name": member["name"], "serves": serves})
    return changes


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_trial_workloads, etcd_with_domain, etcd_workloads)}
