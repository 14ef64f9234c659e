"""Asks one server of a Redis what it holds and whom it follows. The module redis_server_info documents the answer."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

import redis

from ..redis.client import Cluster, LoginRefused, NodeBusy, NodeError, RedisSession, pairs, parse_info
from ..redis.topology import Node
from ..redis.usage import usage

NOWHERE = ("127.0.0.1", 1)  # what start.sh makes a server follow, so that it takes no writes
MAX_LAG_SECONDS = 2  # A replica acknowledges every second, and a primary pings as often.
REPLICATION_USER = "rolecall-replication"  # the start of that user's name
START_USER = "rolecall-start"  # start.sh describes the volume in this disabled user's key pattern
# fence.sh counts the calls of this command. It was chosen because it changes nothing, and clients do not use it.
_VOUCH = ("ACL", "DRYRUN", "rolecall-operator", "PING")


def observe(cluster: Cluster, node: Node) -> Node:
    silent = {**node, "reachable": False, "error": f"{node['pod']}: not running", "login_refused": False, "busy": None}
    silent |= {"stopped": not node["ip"], "frozen": False}
    if not node["ip"]:
        return silent
    try:
        with cluster.session(node) as session:
            info = info_of(session, "server", "memory", "persistence", "replication", "keyspace")
            vouch(session, info)
            acl_list, settings = session.call("ACL", "LIST"), session.settings(list(node.get("wanted_settings", ())))
            databases = int(session.settings(["databases"])["databases"])
    except NodeError as error:
        is_busy = isinstance(error, NodeBusy)
        return silent | {
            "error": str(error),
            "busy": str(error).removeprefix(f"{node['pod']}: ") if is_busy else None,
            "frozen": is_busy and isinstance(error.__cause__, redis.TimeoutError | TimeoutError),
            "login_refused": isinstance(error, LoginRefused),
            "stopped": isinstance(error.__cause__, ConnectionRefusedError),
        }
    users = {line.split()[1]: line.split()[2:] for line in acl_list}
    replicator = next((rules for name, rules in users.items() if name.startswith(REPLICATION_USER)), ["-psync"])
    start = re.search(r"~(\w+):(\d+)", " ".join(users.get(START_USER, [])))
    return (
        silent
        | replication_facts(info)
        | {
            "reachable": True,
            "error": None,
            "id": info["run_id"],
            "time": int(info["server_time_usec"]) // 10**6,
            "version": info.get("valkey_version") or info["redis_version"],
            "engine": "valkey" if "valkey_version" in info else "redis",
            "has_keys": any(value.startswith("keys=") for value in info.values()),
            "loading": info["loading"] == "1",
            "rewriting": "1" in (info["aof_rewrite_in_progress"], info["aof_rewrite_scheduled"]),
            "started": start[1] if start else "crashed",
            "last_write": int(start[2]) if start else 0,
            "usage": usage(info),
            "databases": databases,
            "settings": settings,
            "acl_revision": next((rule[1:] for rule in users.get("rolecall-revision", []) if rule[0] == "#"), ""),
            "gives_copies": "-psync" not in replicator,
            "summary": summary(info, settings, acl_list),
        }
    )


def info_of(session: RedisSession, *sections: str) -> dict[str, str]:
    return parse_info(session.call("INFO", *sections))


def replication_facts(info: Mapping[str, str]) -> Node:
    """Returns the part of a node that comes from INFO replication."""
    is_primary, link_up = info["role"] == "master", info.get("master_link_status") == "up"
    silent = int(info.get("master_last_io_seconds_ago" if link_up else "master_link_down_since_seconds", -1))
    source = (info.get("master_host"), int(info.get("master_port", 0)))
    listed = (value for name, value in info.items() if re.fullmatch(r"slave\d+", name))
    replicas = [dict(part.split("=", 1) for part in value.split(",")) for value in listed]
    return {
        "role": "primary" if is_primary else "replica",
        "follows": None if is_primary or source == NOWHERE else list(source),
        "link_up": link_up,
        "syncing": info.get("master_sync_in_progress") == "1",
        "silent_seconds": silent if silent >= 0 else None,
        "replication_id": info["master_replid"],
        "former_replication_id": info["master_replid2"],
        "offset": int(info["master_repl_offset"]),
        "replicas": [{"ip": each["ip"], "lag": int(each["lag"])} for each in replicas if each["state"] == "online"],
    }


def vouch(session: RedisSession, info: Mapping[str, str]) -> None:
    """Tells the fence of the primary that clients use that the operator can reach it, and so will not replace it.

    It follows an answer, so that it cannot wait in the network during a partition and arrive after a failover.
    """
    if session.node.get("in_service") and info["role"] == "master":
        session.call(*_VOUCH)


def ask_for_summary(session: RedisSession) -> dict[str, Any]:
    names = session.node.get("settings")
    commands = [("INFO", "replication"), ("ACL", "LIST"), *([("CONFIG", "GET", *names)] if names else [])]
    text, acl_list, *settings = session.pipeline(*commands)
    vouch(session, info := parse_info(text))
    return summary(info, pairs(settings[0] if settings else []), acl_list)


def summary(info: Mapping[str, str], settings: Mapping[str, str], acl_list: Sequence[str]) -> dict[str, Any]:
    """The module redis_server_summary_info documents the result."""
    facts = replication_facts(info)
    return {key: facts[key] for key in ("role", "follows", "link_up", "replication_id")} | {
        "replicas": sorted(each["ip"] for each in facts["replicas"] if each["lag"] <= MAX_LAG_SECONDS),
        "settings": _checksum(sorted(settings.items())),
        "users": _checksum(sorted(acl_list)),
    }


def _checksum(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
