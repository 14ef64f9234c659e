"""What the role would read about a modelled Redis, from Kubernetes and from the servers."""

from collections.abc import Mapping
from typing import Any

from rolecall_tools.model_check.stores.redis_replication.group import BAD, Group, Record, Server

# One step of an offset is this many bytes, and this many seconds. So few that only the record shows who is behind.
_STEP = 10
_NOW = 1000

_NOTHING_UNUSUAL: dict[str, Any] = {
    **dict.fromkeys(("busy", "damage", "bad_setting", "stuck", "sidecar", "obstacle")),
    **dict.fromkeys(("login_refused", "older_config", "gone", "data_too_new", "restarting"), False),
    **dict.fromkeys(("blocked_by_spread", "restart_requested"), False),
    "wanted_settings": {},
    "shard": 0,
}
_USUAL_ANSWER = {"loading": False, "syncing": False, "engine": "redis", "version": "8.0.0", "time": _NOW}
_USUAL_ANSWER |= {"settings": {}, "databases": 16, "acl_revision": ""}


def observed_nodes(state: Group) -> list[dict[str, Any]]:
    """Returns what the module redis_server_info would."""
    return [
        _member(state, server) | (_answer(state, server) if server.answers else {})
        for server in state.servers
        if server.pod is not None
    ]


def _member(state: Group, server: Server) -> dict[str, Any]:
    host, is_bad = f"node-{server.ordinal}", server.pod == BAD
    has_address = server.runs or server.host_lost  # the pod's status stays as it was
    why_down = "cannot start" if is_bad else "cannot be scheduled" if server.evicted else "is starting"
    return _NOTHING_UNUSUAL | {
        **dict.fromkeys(("host", "zone"), host),
        **dict.fromkeys(("uid", "volume_id"), f"uid-{server.name}"),
        "pod": server.name,
        "ordinal": server.ordinal,
        "label": server.label,
        "in_service": server.name == state.selected,
        "ip": _ip(server.name) if has_address else None,
        "ready": server.is_ready and not server.terminating,
        "ready_until": _NOW if server.served_alone else 0,
        "ready_since": _NOW if server.just_ready and server.is_ready else 0,
        "has_been_ready": not is_bad,
        "terminating": server.terminating,
        "waiting": "is terminating" if server.terminating else None if has_address else why_down,
        "failing": is_bad,
        "lost": server.host_lost,
        "scheduled": not server.evicted,
        "cordoned": host if server.cordoned else None,
        "pinned": server.cordoned,
        "stranded": server.evicted,
        "volume": "deleted" if server.pvc_deleted else "bound",
        "template": server.pod,
        "outdated": server.pod != state.template and not server.terminating,
        "leaving": server.ordinal >= state.instances,
        "reachable": server.answers,
        "stopped": not has_address,
        "error": None if server.answers else f"{server.name}: no answer",
    }


def _answer(state: Group, server: Server) -> dict[str, Any]:
    followers = (each for each in state.servers if each.follows == server.name)
    links = [each for each in followers if each.in_sync or (each.cut_off and server.paused)]
    last_write = server.offset * _STEP
    return {
        **_USUAL_ANSWER,
        **position(server),
        "id": server.name,
        "role": "primary" if server.is_primary else "replica",
        "follows": [_ip(server.follows), 6379] if server.follows else None,
        "link_up": server.in_sync,
        "silent_seconds": 0 if server.in_sync else _NOW - last_write if server.has_synced else None,
        "former_replication_id": str(server.former_history or "none"),
        "replicas": [{"ip": _ip(each.name), "lag": 0 if each.in_sync else _STEP} for each in links],
        "has_keys": server.offset > 0,
        "started": "blank" if not server.offset else "crashed" if server.crashed else "clean",
        "last_write": last_write,
        "gives_copies": server.gives_copies,
    }


def position(server: Server) -> dict[str, Any]:
    """A restart begins a new history at offset 0."""
    offset = server.offset * _STEP - server.lacks_last_writes if server.history else 0
    return {"replication_id": str(server.history or server.name), "offset": offset}


def _ip(name: str) -> str:
    """A pod keeps its address, so its replicas find it again after a restart, whatever data it has."""
    return f"10.0.0.{name.rpartition('-')[2]}"


def store_record(record: Record | None) -> dict[str, Any]:
    if not record:
        return {"id": "demo"}
    primary = {"pod": record.pod, "behind": list(record.behind), "replicationId": str(record.history)}
    return {"id": "demo", "formed": True, "primary": primary | {"offset": record.offset * _STEP}}


def parsed_record(primary: Mapping[str, Any] | None) -> Record | None:
    """The offset matters only for the replicas that are behind."""
    if not primary:
        return None
    behind, history = tuple(primary.get("behind", ())), str(primary.get("replicationId"))
    offset = round(primary.get("offset", 0) / _STEP) if behind else 0
    return Record(primary["pod"], behind, int(history) if history.isdigit() else 0, offset)


def pvc(server: Server) -> dict[str, Any]:
    return {"metadata": {"name": f"data-{server.name}"} | ({"deletionTimestamp": ""} if server.pvc_deleted else {})}


def statefulset(pods: int) -> dict[str, Any]:
    spec = {"replicas": pods, "volumeClaimTemplates": [{"spec": {"resources": {"requests": {"storage": "1Gi"}}}}]}
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "demo-redis"}, "spec": spec}
