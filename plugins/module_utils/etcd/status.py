"""Asks etcd members for their status and health.

With authentication on, the Status call needs a login from 3.4.42, 3.5.28 and 3.6.0, and a login needs a quorum. A
member that gives no login is described from its /version, /metrics and /health, so that it is not taken for dead.
"""

from __future__ import annotations

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from .client import Cluster, LoginRefused, Member, MemberBusy, MemberError, Session, to_hex


def ask_all(cluster: Cluster, members: dict[str, Member]) -> dict[str, dict[str, Any]]:
    """Returns each member's answer by name, as etcd_member_info documents it. A healthy leader's also has `listed`."""
    with ThreadPoolExecutor(16) as pool:
        answers = dict(zip(members, pool.map(lambda member: _ask(cluster, member), members.values()), strict=True))
    for name, answer in answers.items():
        if cluster.token and "not supported for learner" in (answer["error"] or ""):
            answers[name] = _ask(cluster, members[name])
    return answers


def _ask(cluster: Cluster, member: Member) -> dict[str, Any]:
    answer: dict[str, Any] = {"error": None, "healthy": False, "login_refused": False, "busy": False}
    try:
        with cluster.session(member) as session:
            try:
                status = session.call("maintenance/status")
            except MemberError as error:
                # A member that is cut off also waits for the log entry that created a token from another member.
                if session.login_demanded or (session.logged_in and isinstance(error, MemberBusy)):
                    with suppress(MemberError), cluster.session(member) as anonymous:
                        answer |= _describe_without_login(anonymous)
                    if not answer.pop("has_leader", True):
                        raise MemberError(f"{member['name']}: it has no leader") from error
                raise
            answer |= describe(status)
            if not answer["leader"]:
                raise MemberError(f"{member['name']}: it has no leader")
            if not status.get("isLearner"):
                session.read()
                if answer["leader"] == answer["id"]:
                    answer["listed"] = session.members()
                    answer["cluster_version"] = session.cluster_version()
                answer["healthy"] = True
    except MemberError as error:
        answer |= {"error": str(error), "login_refused": isinstance(error, LoginRefused)}
        answer["busy"] = isinstance(error, MemberBusy)
    return answer


def describe(status: dict[str, Any]) -> dict[str, Any]:
    alarms = re.findall(r"(?:memberID:\s*(\d+)\s+)?alarm:\s*(\w+)", " ".join(status.get("errors", [])))
    return {
        "id": to_hex(status["header"]["member_id"]),
        "cluster_id": to_hex(status["header"]["cluster_id"]),
        "version": status["version"],
        "storage_version": status.get("storageVersion") or None,
        "leader": to_hex(status["leader"]) if "leader" in status else None,
        "applied": int(status.get("raftAppliedIndex", 0)),
        "revision": int(status["header"].get("revision", 0)),
        "size": int(status.get("dbSize", 0)),
        "in_use": int(status.get("dbSizeInUse", 0)),
        "alarms": [{"id": to_hex(number or "0"), "alarm": alarm} for number, alarm in alarms],
    }


def _describe_without_login(session: Session) -> dict[str, Any]:
    """Returns the same keys as `describe`, and `has_leader`. The IDs of the cluster and the leader are not known."""
    metrics = session.get("/metrics")
    gauges = {name: int(float(value)) for name, value in re.findall(r"^(etcd_\w+) (\d\S*)$", metrics, re.M)}
    if not (member_id := re.search(r'^etcd_server_id\{server_id="(\w+)"\}', metrics, re.M)):
        return {}
    alarms = re.findall(r'"ALARM (\w+)"', session.get("/health?serializable=true"))
    return {
        "id": member_id[1],
        "cluster_id": None,
        "version": json.loads(session.get("/version"))["etcdserver"],
        "storage_version": None,
        "leader": None,
        "has_leader": bool(gauges.get("etcd_server_has_leader")),
        "applied": gauges.get("etcd_server_proposals_applied_total", 0),
        "revision": gauges.get("etcd_debugging_mvcc_current_revision", 0),
        "size": gauges.get("etcd_mvcc_db_total_size_in_bytes", 0),
        "in_use": gauges.get("etcd_mvcc_db_total_size_in_use_in_bytes", 0),
        "alarms": [{"id": "0", "alarm": alarm} for alarm in alarms],
    }


def connected(cluster: Cluster, leader: Member) -> list[str] | None:
    """Returns the IDs of the leader's connected peers. Only its metrics have them, as connects minus disconnects."""
    with suppress(MemberError):
        peers = re.findall(r'^etcd_network_active_peers\{.*Remote="(\w+)"\} (\S+)$', cluster.metrics(leader), re.M)
        return [member_id for member_id, count in peers if float(count) > 0]
    return None
