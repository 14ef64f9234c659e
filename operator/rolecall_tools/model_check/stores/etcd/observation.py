"""What a run observes of the modelled etcd cluster."""

from typing import Any

from rolecall_tools.model_check.stores.etcd.cluster import Cluster, Member

QUOTA = 1000
_SIZE_AND_USE = {"free": (10, 10), "fragmented": (500, 10), "compacted": (QUOTA, 10), "full": (QUOTA, QUOTA)}


def observed_members(state: Cluster) -> list[dict[str, Any]]:
    """Returns what the filter etcd_members would."""
    has_quorum = state.has_quorum
    led = any(member.leader and not member.unreachable for member in state.members)
    alarms = ["NOSPACE"] * state.out_of_space + ["CORRUPT"] * state.corrupt
    working_templates = {member.pod for member in state.members if member.runs}

    def observed(member: Member) -> dict[str, Any]:
        answered, serves = member.runs and not member.unreachable, has_quorum and member.runs and not member.learner
        has_pvc, listed = member.pvc != "none", led and member.listed
        pvc_is_gone = not member.runs and (member.pvc == "deleted" or (listed and member.started and not has_pvc))
        node_down = member.node_lost or member.unreachable
        size, in_use = _SIZE_AND_USE[member.space] if answered else (None, None)
        return {
            **dict.fromkeys(("name", "id", "peer_url"), member.name),
            **dict.fromkeys(("node", "zone"), f"node-{member.index}"),
            **dict.fromkeys(("cluster_id", "pvc_cluster_id"), "id"),
            **dict.fromkeys(("pod_serves", "template_serves"), not member.learner),
            **dict.fromkeys(("announced", "bootstrapping", "damaged", "restart_requested"), False),
            "cordoned": f"node-{member.index}" if member.cordoned else None,
            "pinned": member.cordoned,
            "stranded": member.evicted,
            "obstacle": None,
            "index": member.index,
            "statefulset": member.name.removesuffix("-0"),
            "ip": f"10.0.0.{member.index}" if member.runs else None,
            "uid": None if member.pod is None else f"uid-{member.index}",
            "listed": listed,
            "learner": listed and member.learner,
            "leader": led and member.leader,
            "started": listed and member.started,
            "answered": answered,
            "caught_up": led and answered,
            "healthy": serves and answered,
            "ready": serves,
            "alive": member.runs,
            "connected": member.runs if led else None,
            "node_down": node_down,
            "dead": "its node is gone" if node_down else "its PVC is gone" if pvc_is_gone else None,
            "outdated": member.pod not in (None, state.template),
            "updated": member.statefulset == state.template,
            "template_verified": member.pod in working_templates,
            "restartable": member.pod is not None and member.pvc == "bound" and not member.node_lost,
            "has_pvc": has_pvc,
            **dict.fromkeys(("pvc_deleted", "leaving"), member.pvc == "deleted"),
            "has_resources": member.pvc == "bound" or member.statefulset is not None,
            "removed": has_pvc and member.marked_removed,
            "foreign": led and not member.listed and member.pvc == "bound" and not member.marked_removed,
            "certificates": "",
            "version": "3.6.0" if answered else None,
            "alarms": [{"id": member.name, "alarm": alarm} for alarm in alarms if answered],
            "size": size,
            "in_use": in_use,
            "revision": 1 if answered else None,
            "reclaimed_at": None,
        }

    return [observed(m) for m in state.members if led or m.statefulset is not None or m.pvc != "none"]
