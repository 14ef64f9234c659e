"""Chooses the instance that a backup reads."""

import contextlib
import socket
from collections.abc import Callable
from dataclasses import dataclass

from rolecall_jobs import tls
from rolecall_jobs.errors import JobError
from rolecall_jobs.mysql.session import Session, literal
from rolecall_jobs.request import STORE_SECRETS, Request

Connect = Callable[[], Session]
_ADMIN_PORT = 33062  # max_connections does not apply there
_CATCH_UP_SECONDS = 30
# The UUID of the server that this one follows. There is no row unless both replication threads run.
FOLLOWS = (
    "SELECT source_uuid FROM performance_schema.replication_connection_status AS receiver "
    "JOIN performance_schema.replication_applier_status AS applier USING (channel_name) "
    "WHERE receiver.service_state = 'ON' AND applier.service_state = 'ON'"
)


@dataclass(frozen=True)
class Source:
    connect: Connect
    is_replica: bool
    enabled_events: frozenset[tuple[str, ...]]  # a replica has every event disabled, so the primary is asked


def instances(request: Request) -> list[Connect]:
    """A way to connect to each pod of the cluster, ready or not."""
    try:
        found = socket.getaddrinfo(request.host, _ADMIN_PORT, type=socket.SOCK_STREAM)
    except OSError as error:
        raise JobError(f"{request.host}: {error}") from None
    trusted = STORE_SECRETS / "trusted.crt"
    context = tls.client_context(trusted.read_text()) if request.tls else tls.unverified_context()
    password = (STORE_SECRETS / "backup-password").read_text()

    def to(address: str) -> Connect:
        return lambda: Session(
            address, host=address, port=_ADMIN_PORT, user="rolecall_backup", password=password, ssl=context,
            read_timeout=120,
        )  # fmt: skip

    family = found[0][0]  # a pod with two addresses is one instance
    return [to(address) for address in sorted({str(each[4][0]) for each in found if each[0] == family})]


def choose(candidates: list[Connect]) -> Source:
    """A replica that has all that its primary has committed, and nothing else. The primary only if it is alone."""
    problems: list[str] = []
    with contextlib.ExitStack() as stack:
        primaries, replicas = {}, []
        for connect in candidates:
            try:
                session = stack.enter_context(contextlib.closing(connect()))
                ((uuid, read_only),) = session.rows("SELECT @@server_uuid, @@read_only")
            except JobError as error:
                problems.append(f"{error}.")
                continue
            if read_only == "0":
                primaries[uuid] = session
            else:
                replicas.append((connect, session))
        if len(candidates) == 1 and primaries and not _waits_for_replicas(*primaries.values()):
            return Source(candidates[0], False, _enabled_events(*primaries.values()))
        for connect, replica in replicas:
            try:
                return Source(connect, True, _enabled_events(_primary_if_in_sync(replica, primaries)))
            except JobError as error:
                problems.append(f"{error}.")
    raise JobError(" ".join(["No replica is in sync with the primary, so there is none to back up.", *problems]))


def _primary_if_in_sync(replica: Session, primaries: dict[str, Session]) -> Session:
    uuid = next((followed for (followed,) in replica.rows(FOLLOWS) if followed in primaries), None)
    if not uuid:
        raise JobError(f"{replica.name} does not replicate from a writable primary")
    own = literal(replica.value("SELECT @@global.gtid_executed"))
    ((committed, extra),) = primaries[uuid].rows(
        f"SELECT @@global.gtid_executed, GTID_SUBTRACT({own}, @@global.gtid_executed)"
    )
    # A replica may apply a transaction before the primary, which waits for its acknowledgement, has committed it.
    if any(not each.strip().startswith(uuid) for each in extra.split(",") if each):
        raise JobError(f"{replica.name} has transactions that the primary lacks")
    if replica.value(f"SELECT WAIT_FOR_EXECUTED_GTID_SET({literal(committed)}, {_CATCH_UP_SECONDS})") != "0":
        raise JobError(f"{replica.name} is more than {_CATCH_UP_SECONDS} s behind the primary")
    if emptied := _emptied_by_cloning(replica):
        raise JobError(f"{replica.name} was cloned, and so lacks rows of {emptied[0][0]}, which is not InnoDB")
    return primaries[uuid]


def _emptied_by_cloning(replica: Session) -> list[tuple[str, ...]]:
    if not replica.rows("SHOW TABLES IN performance_schema LIKE 'clone_status'"):
        return []
    return replica.rows(
        "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables "
        "WHERE engine IN ('MyISAM', 'ARCHIVE', 'CSV') AND table_schema <> 'mysql' "
        "AND create_time <= (SELECT MAX(end_time) FROM performance_schema.clone_status)"
    )


def _waits_for_replicas(primary: Session) -> bool:
    """Tells a cluster of one instance from a larger one whose other pods are missing."""
    return any(value == "ON" for _, value in primary.rows("SHOW GLOBAL VARIABLES LIKE 'rpl_semi_sync_source_enabled'"))


def _enabled_events(primary: Session) -> frozenset[tuple[str, ...]]:
    query = "SELECT event_schema, event_name FROM information_schema.events WHERE status = 'ENABLED'"
    return frozenset(primary.rows(query))
