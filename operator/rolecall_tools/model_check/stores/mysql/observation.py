"""What the role would read about a modelled MySQLCluster, from Kubernetes and from the servers."""

import functools
from collections.abc import Collection, Mapping
from typing import Any

from rolecall_tools.model_check.stores.mysql.cluster import Cluster, Server, Term, Transactions

Node = dict[str, Any]

NOW = 1_000_000_000
HEALING = {"failoverSeconds": 8, "maxLagSeconds": 30, "keepVolumeSeconds": 86400, "nodeGraceSeconds": 300}
_PAST, _FUTURE = "2000-01-01T00:00:00Z", "2100-01-01T00:00:00Z"
_LONG = 60  # seconds of silence or lag. A shorter time would only make a run wait

_NOTHING_UNUSUAL: Node = {
    **dict.fromkeys(("stuck", "sidecar", "obstacle", "cordoned")),
    **dict.fromkeys(("older_config", "restarting", "blocked_by_spread", "restart_requested"), False),
    **dict.fromkeys(("pinned", "stranded"), False),
    **dict.fromkeys(("scheduled", "has_been_ready"), True),
    "max_lag": HEALING["maxLagSeconds"],
    "memory_limit": 0,
}
_USUAL_ANSWER: Node = {"version": "8.4.2", "durable": True, "root": None, "certificate": "", "dormant_events": 0}


def objects(state: Cluster) -> dict[str, list[Any]]:
    """Returns the input of the filter mysql_layout."""
    pvcs = []
    for server in (each for each in state.servers if each.volume):
        is_retired = not (server.is_in_use and server.has_statefulset)
        metadata: Node = {"labels": {"app.kubernetes.io/component": "replaced" if is_retired else "server"}}
        metadata["annotations"] = {"rolecall.dev/keep-until": _FUTURE if server.volume == "kept" else _PAST}
        pvcs.append(_object(f"data-{server.name}", server.volume == "deleted", **metadata))
    return {
        "statefulsets": [_object(each.name[:-2]) for each in state.servers if each.has_statefulset],
        "pods": [
            _object(
                each.name,
                each.terminating,
                _PAST if each.node_lost else _FUTURE,
                uid=str(each.address),
                labels={"rolecall.dev/role": each.label},
            )
            for each in state.servers
            if each.template is not None
        ],
        "pvcs": pvcs,
    }


def _object(name: str, is_deleted: bool = False, deadline: str = _PAST, **metadata: Any) -> Node:
    return {"metadata": {"name": name, **metadata} | ({"deletionTimestamp": deadline} if is_deleted else {})}


def members(state: Cluster) -> list[Node]:
    """Returns what the filter mysql_members would."""
    found = []
    for server in sorted((each for each in state.servers if each.has_statefulset), key=lambda each: each.number):
        member = _surveyed(server)
        why_down = "cannot start" if server.damaged else "is starting"
        member |= dict.fromkeys(("host", "zone"), f"node-{server.number}")
        member |= dict.fromkeys(("failing", "crashed", "damaged"), server.damaged)
        member |= {"number": server.number, "uid": str(server.address), "label": server.label}
        member |= {"waiting": "is terminating" if server.terminating else None if member["ip"] else why_down}
        member |= {"template": server.template, "lost": server.node_lost}
        member |= {"outdated": server.template != state.template and not server.terminating}
        found.append(_NOTHING_UNUSUAL | member)
    return found


def surveyed(state: Cluster, only: Collection[str | None] | None = None) -> list[Node]:
    """Returns the nodes that a module finds for itself. It asks these pods, or all."""
    found = sorted((_surveyed(each) for each in state.servers if each.has_statefulset), key=lambda node: node["pod"])
    unasked = {"reachable": False, "stopped": False}
    return [answered(state, node) if only is None or node["pod"] in only else node | unasked for node in found]


def _surveyed(server: Server) -> Node:
    return {
        "pod": server.name,
        "ip": _ip(server.address) if server.runs or server.node_lost else None,  # a lost pod's status stays as it was
        "ready": server.is_ready,
        "terminating": server.terminating,
        "volume": server.volume,
    }


def server_at(state: Cluster, node: Mapping[str, Any]) -> Server | None:
    return next((each for each in state.servers if _ip(each.address) == node.get("ip")), None)


def answered(state: Cluster, node: Node) -> Node:
    """Returns what the module mysql_server_info would. The node may be out of date."""
    silent = {"reachable": False, "error": None, "stopped": False, "login_refused": False, "busy": None}
    server = server_at(state, node)
    if not (server and server.answers):
        is_refused = bool(server and not (server.runs or server.hidden or server.node_lost))
        busy = "it does not answer in time" if server and server.frozen and not server.hidden else None
        error = f"{node['pod']}: no answer"
        return node | silent | {"stopped": is_refused or not node["ip"], "busy": busy, "error": error}
    replicas = state.replicas_of(server)
    clone = "In Progress" if server.donor is not None else "Failed" if server.clone_failed else None
    return {
        **node,
        **silent,
        **_USUAL_ANSWER,
        "reachable": True,
        "id": _uuid(server.uuid),
        "read_only": not server.writable,
        "super_read_only": not server.writable and server.donor is None,
        "executed": gtids(server.executed),
        "committing": gtids(server.waiting),
        "purged": gtids(server.purged),
        "acks": server.acks,
        "ack_clients": len(replicas),
        "replicas": {_uuid(each.uuid): each.name for each in replicas},
        "source": None if server.source is None else _link(state, server, server.source),
        "clone": clone and {"state": clone, "error": "", "percent": 0},
    }


def _link(state: Cluster, server: Server, address: int) -> Node:
    source = state.source_of(server)
    is_connecting = server.receiving and not source
    return {
        "host": _ip(address),
        "id": _uuid(source.uuid) if source else "",
        "receiving": "on" if source else "connecting" if is_connecting else "off",
        "applying": server.applying,
        "acknowledges": server.receiving,
        "received": gtids(server.received),
        "lag": (0 if server.received <= server.executed else _LONG) if source and server.applying else None,
        "silent_seconds": 0 if source else _LONG,
        "apply_errno": 0,
        "receive_errno": 2003 if is_connecting else 0,
        "receive_error": "",
    }


def _ip(address: int) -> str:
    return f"10.0.0.{address}"


def _uuid(number: int) -> str:
    return f"u{number}"


@functools.lru_cache(maxsize=4096)
def gtids(transactions: Transactions) -> str:
    return ",".join(f"{_uuid(uuid)}:{number}" for uuid, number in sorted(transactions))


def _parsed_gtids(text: str) -> Transactions:
    found = set()
    for uuid, *ranges in (entry.split(":") for entry in text.split(",") if entry):
        for first, _, last in (each.partition("-") for each in ranges):
            found |= {(int(uuid[1:]), number) for number in range(int(first), int(last or first) + 1)}
    return frozenset(found)


def store_record(state: Cluster) -> Node:
    record: Node = {"id": "demo"} | ({"formed": True} if state.formed else {})
    if not (term := state.term):
        return record
    primary = {"pod": term.pod, "uuid": _uuid(term.uuid), "floor": gtids(term.floor), "acks": term.acks}
    primary["voters"] = {_uuid(uuid): pod for uuid, pod in term.voters}
    unusual = {"unconfirmed": term.unconfirmed, "strays": sorted(map(_uuid, term.strays))}
    return record | {"primary": primary | {key: value for key, value in unusual.items() if value}}


def parsed_term(primary: Mapping[str, Any] | None) -> Term | None:
    if not primary:
        return None
    voters = tuple(sorted((int(uuid[1:]), pod) for uuid, pod in primary["voters"].items()))
    uuid, floor = int(primary["uuid"][1:]), _parsed_gtids(primary["floor"])
    strays = frozenset(int(each[1:]) for each in primary.get("strays", ()))
    return Term(primary["pod"], uuid, floor, voters, primary["acks"], "unconfirmed" in primary, strays)
