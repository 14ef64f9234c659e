"""The commands that change the role of a server, for the modules that need more than one of them."""

from __future__ import annotations

from ..redis.client import RedisSession
from ..redis.topology import Node
from .server_info import REPLICATION_USER, info_of, replication_facts

PAUSE_MILLISECONDS = 10_000  # ends by itself if the run is killed. After a promotion, fence.sh prolongs it.


def state(session: RedisSession) -> Node:
    return replication_facts(info_of(session, "replication"))


def promote(session: RedisSession) -> None:
    """Makes the server a primary that gives copies. As it starts, start.sh allows it to give none."""
    session.call("ACL", "SETUSER", _replication_user(session), "+psync", "+sync")
    session.call("REPLICAOF", "NO", "ONE")


def use_own_login(session: RedisSession, password: str, tls: bool) -> None:
    """Undoes what an import has set, so that the server can follow a pod of its own store."""
    if session.settings(["masteruser"])["masteruser"] != (user := _replication_user(session)):
        more = ("tls-replication", "yes") if tls else ()
        session.call("CONFIG", "SET", "masteruser", user, "masterauth", password, *more)


def disconnection(session: RedisSession) -> list[tuple[str, ...]]:
    """Returns the commands that close the connections of all clients but rolecall's own."""
    users = session.call("ACL", "USERS")
    return [("CLIENT", "KILL", "USER", name) for name in users if not name.startswith("rolecall-")]


def _replication_user(session: RedisSession) -> str:
    return next((name for name in session.call("ACL", "USERS") if name.startswith(REPLICATION_USER)), REPLICATION_USER)
