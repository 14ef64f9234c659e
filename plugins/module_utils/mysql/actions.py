"""The statements that change the role of a server, for the modules that need more than one of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .client import LOCK_WAIT_TIMEOUT, NO_SUCH_THREAD, OWN_USERS, ServerError, Session
from .gtids import Gtids
from .server_info import IMPORT_CHANNEL, NEVER_MILLISECONDS, executed, source

REPLICATION_USER = f"{OWN_USERS}replication"
CA_FILE = "/etc/rolecall/secrets/trusted.crt"
DURABLE = (
    "SET GLOBAL sync_binlog = 1, GLOBAL innodb_flush_log_at_trx_commit = 1, GLOBAL sync_relay_log = 1, "
    "GLOBAL rpl_semi_sync_replica_enabled = ON"
)
_APPLIER = """
SELECT PROCESSLIST_ID AS id FROM performance_schema.threads
JOIN performance_schema.replication_applier_status_by_coordinator USING (THREAD_ID) WHERE CHANNEL_NAME = %s
"""
_IS_APPLYING = """
SELECT COUNT(*) FROM performance_schema.replication_applier_status_by_coordinator
WHERE CHANNEL_NAME = %s AND PROCESSING_TRANSACTION != ''
"""
# MySQL deletes the relay logs if this runs while both threads are stopped.
CHANGE_SOURCE = """
CHANGE REPLICATION SOURCE TO SOURCE_HOST = %s, SOURCE_PORT = %s, SOURCE_USER = %s, SOURCE_PASSWORD = %s, SOURCE_SSL = 1,
  SOURCE_SSL_CA = %s, SOURCE_HEARTBEAT_PERIOD = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 2000000000
"""
_NO_CHANNEL = (1794, 3074)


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


def stop_replication(session: Session, channel: str = "") -> None:
    """STOP REPLICA alone would wait for the rest of a transaction that a lost primary has sent only in part."""
    session.rows("STOP REPLICA IO_THREAD FOR CHANNEL %s", channel)
    if session.value(_IS_APPLYING, channel):
        _kill(session, [row["id"] for row in session.rows(_APPLIER, channel)])
    session.rows("STOP REPLICA FOR CHANNEL %s", channel)


def forget_source(session: Session) -> None:
    """Deletes the relay logs. Call it only when `stop_receiver` has left nothing to apply."""
    if source(session):
        stop_replication(session)
        session.rows("RESET REPLICA ALL FOR CHANNEL ''")


def stop_import(session: Session) -> None:
    with _unless_channel_is_missing():
        stop_replication(session, IMPORT_CHANNEL)


def forget_import(session: Session) -> None:
    """Also removes the source's password. A clone of an importing primary has that too."""
    stop_import(session)
    with _unless_channel_is_missing():
        session.rows("RESET REPLICA ALL FOR CHANNEL %s", IMPORT_CHANNEL)


@contextmanager
def _unless_channel_is_missing() -> Iterator[None]:
    try:
        yield
    except ServerError as error:
        if error.code not in _NO_CHANNEL:
            raise


def require_acks(session: Session, acks: int) -> None:
    forget_import(session)  # or the server would begin to acknowledge the commits of an outside one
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
