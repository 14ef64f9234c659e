"""Asks MySQL servers what they hold, whom they follow, and for whom their commits wait."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..waiting import concurrently
from . import accounts, settings
from .client import ACCESS_DENIED, NoAnswer, Node, ServerError, Servers, Session
from .gtids import Gtids

NEVER_MILLISECONDS = 10**12  # the time after which a commit stops waiting for replicas: over thirty years
NOTICED_LAG_SECONDS = 5
IMPORT_CHANNEL = "import"  # on which a primary follows an outside server
_TOO_MANY_CONNECTIONS, _CONNECTION_LOST = 1040, 2013

_VARIABLES = f"""
SELECT @@server_uuid AS id, @@version AS version, @@read_only AS read_only, @@super_read_only AS super_read_only,
  @@sync_binlog = 1 AND @@innodb_flush_log_at_trx_commit = 1 AND @@sync_relay_log = 1
    AND @@rpl_semi_sync_replica_enabled AS durable,
  IF(@@rpl_semi_sync_source_enabled AND @@rpl_semi_sync_source_timeout >= {NEVER_MILLISECONDS}
    AND @@rpl_semi_sync_source_wait_no_replica AND @@rpl_semi_sync_source_wait_point = 'AFTER_SYNC',
    @@rpl_semi_sync_source_wait_for_replica_count, 0) AS acks,
  @@global.gtid_executed AS executed, @@global.gtid_purged AS purged, @@report_host AS report_host,
  @@rpl_semi_sync_replica_enabled AS would_acknowledge
"""
_STATUS = """
SHOW GLOBAL STATUS WHERE Variable_name IN
  ('Rpl_semi_sync_source_status', 'Rpl_semi_sync_source_clients', 'Rpl_semi_sync_replica_status')
"""
_SILENCE = """
SELECT UNIX_TIMESTAMP(NOW(6)) - NULLIF(GREATEST(
  IFNULL(UNIX_TIMESTAMP(LAST_HEARTBEAT_TIMESTAMP), 0),
  IFNULL(UNIX_TIMESTAMP(LAST_QUEUED_TRANSACTION_END_QUEUE_TIMESTAMP), 0)), 0)
FROM performance_schema.replication_connection_status WHERE CHANNEL_NAME = %s
"""
_CLONE = """
SELECT STATE AS state, ERROR_MESSAGE AS error,
  (SELECT FLOOR(100 * SUM(DATA) / SUM(ESTIMATE)) FROM performance_schema.clone_progress) AS percent
FROM performance_schema.clone_status
"""
_NATIVE_ACCOUNTS = """
SELECT CONCAT(user, '@', host) AS name FROM mysql.user WHERE plugin = 'mysql_native_password' AND account_locked = 'N'
  AND EXISTS(SELECT 1 FROM information_schema.plugins
             WHERE plugin_name = 'mysql_native_password' AND plugin_status = 'ACTIVE')
ORDER BY 1 LIMIT 100
"""
_DORMANT_EVENTS = "SELECT COUNT(*) FROM information_schema.events WHERE status LIKE '%SIDE_DISABLED'"


def observe_all(servers: Servers, nodes: Sequence[Node]) -> list[Node]:
    """Observes all servers at once, and then reads again how far each one is that others follow.

    A replica that was asked a moment after its primary would otherwise seem to have transactions that the primary
    lacks. And one that has just stopped may have acknowledged a commit since the first reading.
    """
    observed = concurrently(lambda node: observe(servers, node), nodes)
    followed = {node["source"]["host"] for node in observed if node.get("source")}
    for node in observed:
        if node["reachable"] and (node["ip"] in followed or node["acks"]):
            with suppress(ServerError), servers.session(node) as session:
                node["executed"] = executed(session)
                node["import"] = node["import"] and source(session, node["import"]["acknowledges"], IMPORT_CHANNEL)
    return observed


def observe(servers: Servers, node: Node) -> Node:
    """Returns the node with the server's answers. The module mysql_server_info documents them."""
    silent = {"reachable": False, "error": None, "stopped": False, "login_refused": False, "busy": None}
    if not node["ip"]:
        return node | silent | {"stopped": True}
    try:
        with servers.session(node) as session:
            facts = state(session)
            facts["summary"] = summary(facts, node.get("max_lag"))
            facts["certificate"] = hashlib.sha256(session.certificate()).hexdigest()
            facts["dormant_events"] = 0 if facts["read_only"] else session.value(_DORMANT_EVENTS)
            native = [] if facts["read_only"] else session.rows(_NATIVE_ACCOUNTS)
            facts["native_accounts"] = [row["name"] for row in native]
            return node | silent | facts | {"reachable": True}
    except NoAnswer as error:
        return node | silent | {"error": str(error), "busy": "it accepts connections and does not answer in time"}
    except ServerError as error:
        # A port-forward accepts the connection, and closes it if nothing listens in the pod.
        stopped = isinstance(error.cause, ConnectionRefusedError) or error.code == _CONNECTION_LOST
        busy = "it has reached max_connections" if error.code == _TOO_MANY_CONNECTIONS else None
        refused = error.code == ACCESS_DENIED
        return node | silent | {"error": str(error), "stopped": stopped, "busy": busy, "login_refused": refused}


def state(session: Session) -> Node:
    found = session.row(_VARIABLES)
    status = {row["Variable_name"]: row["Value"] for row in session.rows(_STATUS)}
    clone = session.row(_CLONE)
    return {
        "id": found["id"],
        "version": found["version"].partition("-")[0],
        **{name: bool(found[name]) for name in ("read_only", "super_read_only", "durable")},
        **{name: str(Gtids.parse(found[name])) for name in ("executed", "purged")},
        "acks": int(found["acks"]) if status["Rpl_semi_sync_source_status"] == "ON" else 0,
        "ack_clients": int(status["Rpl_semi_sync_source_clients"]),
        "source": source(session, status["Rpl_semi_sync_replica_status"] == "ON"),
        "import": source(session, bool(found["would_acknowledge"]), IMPORT_CHANNEL),
        "replicas": _own_replicas(session, found["report_host"]),
        # After the replicas, so that it has all that one which has gone may have acknowledged.
        "committing": str(Gtids.parse(re.sub(r"#\d+", "", session.value("SELECT @@global.gtid_owned")))),
        "clone": clone | {"percent": int(clone["percent"] or 0)} if clone else None,
        "root": accounts.password_state(session, "root"),
        "setting_values": settings.values_checksum(session, session.node.get("settings", ())),
    }


def _own_replicas(session: Session, report_host: str) -> dict[str, str]:
    """Returns the pod of each connected replica of this cluster, by UUID. Each reports POD.CLUSTER.NAMESPACE."""
    cluster = report_host.partition(".")[2]
    hosts = {row["Replica_UUID"]: row["Host"].partition(".") for row in session.rows("SHOW REPLICAS")}
    return {uuid: pod for uuid, (pod, _, rest) in hosts.items() if rest == cluster}


def executed(session: Session) -> str:
    return str(Gtids.parse(session.value("SELECT @@global.gtid_executed")))


def source(session: Session, acknowledges: bool = False, channel: str = "") -> dict[str, Any] | None:
    """Returns the state of the server's replication, or None if it has no source."""
    rows = session.rows("SHOW REPLICA STATUS")
    if not (found := next((row for row in rows if row["Channel_Name"] == channel), None)):
        return None
    silence = session.value(_SILENCE, channel)
    return {
        "host": found["Source_Host"],
        "port": found["Source_Port"],
        "id": found["Source_UUID"],
        "receiving": {"Yes": "on", "No": "off"}.get(found["Replica_IO_Running"], "connecting"),
        "applying": found["Replica_SQL_Running"] == "Yes",
        "acknowledges": acknowledges,
        "received": str(Gtids.parse(found["Retrieved_Gtid_Set"])),
        "lag": found["Seconds_Behind_Source"],
        "silent_seconds": None if silence is None else float(silence),
        # Only the applier's number, because its text may quote a row.
        "apply_errno": found["Last_SQL_Errno"],
        "receive_errno": found["Last_IO_Errno"],
        "receive_error": found["Last_IO_Error"],
    }


def summary(facts: Node, max_lag: int | None) -> dict[str, Any]:
    """Returns the facts that client traffic does not change."""
    kept = {key: facts[key] for key in ("id", "read_only", "super_read_only", "durable", "acks", "root")}
    kept["setting_values"] = facts.get("setting_values")
    if outside := facts.get("import"):
        kept["import"] = {key: outside[key] for key in ("receiving", "applying", "acknowledges")}
        kept["import"]["lag_doublings"] = ((outside["lag"] or 0) // NOTICED_LAG_SECONDS).bit_length()
    if not (link := facts["source"]):
        return kept | {"replicas": sorted(facts["replicas"])}
    done, lag = Gtids.parse(facts["executed"]), link["lag"] or 0
    return kept | {
        "source": {key: link[key] for key in ("host", "receiving", "applying", "acknowledges")},
        "other_transactions": str(done - done.of(link["id"]) - Gtids.parse(link["received"])),
        "lags": max_lag is not None and lag > max_lag,
        "lag_doublings": (lag // NOTICED_LAG_SECONDS).bit_length(),
    }
