"""The statements that change the role of a server, for the modules that need more than one of them."""

from __future__ import annotations

from collections.abc import Iterable

from .client import LOCK_WAIT_TIMEOUT, NO_SUCH_THREAD, OWN_USERS, ServerError, Session
from .gtids import Gtids
from .server_info import NEVER_MILLISECONDS, executed, source

REPLICATION_USER = f"{OWN_USERS}replication"
CA_FILE = "/etc/rolecall/secrets/trusted.crt"
DURABLE = (
    "SET GLOBAL sync_binlog = 1, GLOBAL innodb_flush_log_at_trx_commit = 1, GLOBAL sync_relay_log = 1, "
    "GLOBAL rpl_semi_sync_replica_enabled = ON"
)
_APPLIER = """
SELECT PROCESSLIST_ID AS id FROM performance_schema.threads
JOIN performance_schema.replication_applier_status_by_coordinator USING (THREAD_ID) WHERE CHANNEL_NAME = ''
"""
_IS_APPLYING = """
SELECT COUNT(*) FROM performance_schema.replication_applier_status_by_coordinator
WHERE CHANNEL_NAME = '' AND PROCESSING_TRANSACTION != ''
"""


def disconnect_clients(session: Session) -> None:
    """Closes every connection but those of the server and the operator."""
    clients = [
        row["ID"]
        for row in session.rows("SELECT ID, USER FROM performance_schema.processlist WHERE USER IS NOT NULL")
        if not row["USER"].startswith((OWN_USERS, "system user", "event_scheduler", "unauthenticated user"))
    ]
    _kill(session, clients)


def _kill(session: Session, threads: Iterable[int]) -> None:
    for thread in threads:
        try:
            session.rows("KILL %s", thread)
        except ServerError as error:
            if error.code != NO_SUCH_THREAD:
                raise


def make_read_only(session: Session) -> bool:
    """Ends all writes. Returns False if one is left, as is a commit that waits for a replica: no KILL ends that.

    Turning the waiting off would end it, by telling its client that it has succeeded.
    """
    session.rows("SET SESSION lock_wait_timeout = 1")
    for _ in range(2):
        try:
            session.rows("SET GLOBAL super_read_only = ON")
        except ServerError as error:
            if error.code != LOCK_WAIT_TIMEOUT:
                raise
            disconnect_clients(session)
        else:
            return True
    return False


def wait_for(session: Session, transactions: Gtids, seconds: float) -> bool:
    """Waits until the server has applied these transactions."""
    return not transactions or not session.value(
        "SELECT WAIT_FOR_EXECUTED_GTID_SET(%s, %s)", str(transactions), seconds
    )


def stop_receiver(session: Session) -> Gtids:
    """Returns what the server has received and not applied yet. It may have acknowledged that, so it is applied."""
    if not source(session):
        return Gtids()
    session.rows("STOP REPLICA IO_THREAD FOR CHANNEL ''")
    link = source(session) or {}
    if left := Gtids.parse(link["received"]) - Gtids.parse(executed(session)):
        session.rows("SET GLOBAL rpl_semi_sync_source_enabled = OFF")
        session.rows("START REPLICA SQL_THREAD FOR CHANNEL ''")
    return left


def stop_replication(session: Session) -> None:
    """STOP REPLICA alone would wait for the rest of a transaction that a lost primary has sent only in part."""
    session.rows("STOP REPLICA IO_THREAD FOR CHANNEL ''")
    if session.value(_IS_APPLYING):
        _kill(session, [row["id"] for row in session.rows(_APPLIER)])
    session.rows("STOP REPLICA FOR CHANNEL ''")


def forget_source(session: Session) -> None:
    """Deletes the relay logs. Call it only when `stop_receiver` has left nothing to apply."""
    if source(session):
        stop_replication(session)
        session.rows("RESET REPLICA ALL FOR CHANNEL ''")


def require_acks(session: Session, acks: int) -> None:
    session.rows(DURABLE)
    if not acks:
        session.rows("SET GLOBAL rpl_semi_sync_source_enabled = OFF")
        return
    session.rows(
        "SET GLOBAL rpl_semi_sync_source_timeout = %s, GLOBAL rpl_semi_sync_source_wait_no_replica = ON, "
        "GLOBAL rpl_semi_sync_source_wait_point = 'AFTER_SYNC', "
        "GLOBAL rpl_semi_sync_source_wait_for_replica_count = %s",
        NEVER_MILLISECONDS,
        acks,
    )
    # After a time-out that a person has set, the waiting is enabled and inactive. No commit waits then.
    if session.row("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_source_status'")["Value"] == "OFF":
        session.rows("SET GLOBAL rpl_semi_sync_source_enabled = OFF")
        session.rows("SET GLOBAL rpl_semi_sync_source_enabled = ON")
