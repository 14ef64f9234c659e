"""Asks one Redis node for its role, slots and view of the cluster. The module redis_node_info documents the answer."""

from __future__ import annotations

import redis

from .client import Cluster, LoginRefused, NodeBusy, NodeError, RedisSession, parse_info
from .summary import PAUSE_TEST, summary
from .topology import Node, myself, parse_nodes
from .usage import usage

COMMANDS = (
    ("ACL", "LIST"),
    ("CLUSTER", "NODES"),
    ("CLUSTER", "INFO"),
    ("INFO", "server", "memory", "persistence", "replication", "keyspace"),
)


def observe(cluster: Cluster, node: Node) -> Node:
    silent = {**node, "reachable": False, "error": f"{node['pod']}: not running", "login_refused": False, "busy": None}
    if not node["ip"]:
        return silent
    try:
        with cluster.session(node) as session:
            acl_list, nodes_text, *info_texts = session.pipeline(*COMMANDS)
            settings = session.settings(list(node.get("wanted_settings", ())))
            revision = "".join(session.user("rolecall-revision").get("passwords", []))
            replication_user = session.user(session.call("CONFIG", "GET", "masteruser")[1] or "default")
            paused = _is_paused(session)
    except NodeBusy as error:
        return silent | {"error": str(error), "busy": str(error).removeprefix(f"{node['pod']}: ")}
    except NodeError as error:
        return silent | {"error": str(error), "login_refused": isinstance(error, LoginRefused)}

    view = parse_nodes(nodes_text)
    own = myself(view)
    if own["ip"] not in ("", node["ip"]):
        return silent | {"error": f"{node['pod']}: it announces {own['ip']}, but the pod's IP address is {node['ip']}"}
    info = parse_info("\n".join(info_texts))
    return silent | {
        "reachable": True,
        "error": None,
        "busy": "its writes are paused" if paused else None,
        "id": own["id"],
        "role": "master" if "master" in own["flags"] else "replica",
        "master_id": own["master_id"],
        "master_ip": info.get("master_host"),
        "slots": own["slots"],
        "open_slots": own["open_slots"],
        "has_keys": any(value.startswith("keys=") for value in info.values()),
        "loading": info["loading"] == "1",
        "link_up": info.get("master_link_status") == "up",
        "syncing": info.get("master_sync_in_progress") == "1",
        "state": info["cluster_state"],
        "version": info.get("valkey_version") or info["redis_version"],
        "engine": "valkey" if "valkey_version" in info else "redis",
        "offset": int(info.get("slave_repl_offset", 0)),
        "has_synced": info.get("master_link_down_since_seconds") != "-1",
        "used_memory": _data_bytes(info),
        "capacity": int(info["maxmemory"]) or node.get("memory_limit", 0) // 2,
        "usage": usage(info),
        "eviction_policy": info["maxmemory_policy"],
        "settings": settings,
        "acl_revision": revision,
        "gives_copies": "-psync" not in replication_user.get("commands", "-psync").split(),
        "view": view,
        "summary": summary(nodes_text, "".join(info_texts), settings, acl_list),
    }


def _is_paused(session: RedisSession) -> bool:
    try:
        session.call(*PAUSE_TEST)
    except NodeError as error:
        return isinstance(error.__cause__, redis.TimeoutError)
    return False


def _data_bytes(info: dict[str, str]) -> int:
    buffers = ("mem_total_replication_buffers", "mem_aof_buffer", "mem_clients_normal", "mem_cluster_links")
    return max(0, int(info["used_memory"]) - sum(int(info.get(name, 0)) for name in ("used_memory_startup", *buffers)))
