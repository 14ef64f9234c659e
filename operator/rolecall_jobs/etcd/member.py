"""A client for one member of etcd: it logs in, counts the keys and streams a snapshot."""

import itertools
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError

from rolecall_jobs.errors import JobError
from rolecall_jobs.etcd import grpc, messages

USER = "rolecall-operator"
# With TLS, etcd takes a client certificate without a common name for an unknown user, and denies it permission.
_NEEDS_LOGIN = ("user name is empty", "permission denied", "invalid auth token", "revision of auth store is old")


@dataclass(frozen=True)
class Contents:
    cluster_id: str  # in hex, as etcdctl prints it
    revision: int
    keys: int


class Member:
    """Keeps one connection, so all its requests reach the same member."""

    def __init__(
        self, host: str, port: int, tls: ssl.SSLContext | None = None, password: str = "", timeout: float = 60
    ) -> None:
        self._host, self._password = host, password
        self._connection = grpc.Connection(host, port, tls, timeout)
        self._metadata: dict[str, str] = {}

    def contents(self) -> Contents:
        """Counts the keys. The read is linearizable, so afterwards this member has every write acknowledged before."""
        (reply,) = self._call("KV", "Range", key=b"\0", range_end=b"\0", count_only=True)
        return Contents(f"{reply.header.cluster_id:x}", reply.header.revision, reply.count)

    def version(self) -> str:
        (reply,) = self._call("Maintenance", "Status")
        return str(reply.version)

    def snapshot(self) -> Iterator[bytes]:
        for reply in self._call("Maintenance", "Snapshot"):
            yield reply.blob

    def _call(self, service: str, method: str, **request: object) -> Iterator[Any]:
        """Returns the replies to a request, and logs in first if etcd demands it."""
        try:
            return _begun(self._replies(service, method, request))
        except grpc.CallError as error:
            if not any(phrase in str(error) for phrase in _NEEDS_LOGIN):
                raise
        self._metadata = {}  # etcd refuses a login that carries an expired token
        (login,) = self._replies("Auth", "Authenticate", {"name": USER, "password": self._password})
        self._metadata = {"token": login.token}
        return self._replies(service, method, request)

    def _replies(self, service: str, method: str, request: dict[str, object]) -> Iterator[Any]:
        sent = messages.named(f"{method}Request")(**request).SerializeToString()
        replies = self._connection.call(f"/etcdserverpb.{service}/{method}", sent, self._metadata)
        try:
            yield from map(messages.named(f"{method}Response").FromString, replies)
        except DecodeError as error:
            raise JobError(f"{self._host}: its answer is damaged") from error


def _begun(replies: Iterator[Any]) -> Iterator[Any]:
    """Waits for the first reply, so that a refusal is raised here and not while the replies are read."""
    return itertools.chain(list(itertools.islice(replies, 1)), replies)
