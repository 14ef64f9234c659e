"""A Job's connections to the nodes of the live store."""

import contextlib
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import redis

from rolecall_jobs import tls
from rolecall_jobs.errors import JobError
from rolecall_jobs.request import STORE_SECRETS, Request

PORT, SLOTS = 6379, 16384
_USER = "rolecall-operator"


@dataclass(frozen=True)
class Shard:
    id: str
    ip: str
    epoch: int
    slots: tuple[tuple[int, int], ...]


class NodeConnection(redis.Connection):
    """A redis-py connection over one socket. It never reconnects, so a restart of the node is always noticed."""

    def __init__(self, name: str, sock: socket.socket, **login: Any) -> None:
        super().__init__(protocol=2, socket_timeout=sock.gettimeout(), **login)
        self.name, self.socket = name, sock
        with self.translate_errors():
            self.connect()

    def _connect(self) -> socket.socket:
        return self.socket

    def _host_error(self) -> str:
        return self.name

    def call(self, *command: str | int | bytes) -> Any:
        with self.translate_errors():
            self.send_command(*command)
            return self.read_response()

    def info(self, *sections: str) -> dict[str, str]:
        lines = self.call("INFO", *sections).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    @contextlib.contextmanager
    def translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OSError) as error:
            raise JobError(f"{self.name}: {error}") from error


class Cluster:
    def __init__(self, request: Request) -> None:
        self._host, self.is_sharded = request.host, request.kind != "Redis"
        self._password = (STORE_SECRETS / "operator-password").read_text()
        self._tls = None
        if request.tls:
            self._tls = tls.client_context("\n".join(file.read_text() for file in STORE_SECRETS.glob("tls-*-ca.crt")))

    def link(self, host: str) -> NodeConnection:
        try:
            sock = socket.create_connection((host, PORT), timeout=5)
            sock.settimeout(120)
            sock = self._tls.wrap_socket(sock) if self._tls else sock
        except OSError as error:
            raise JobError(f"{host}: {error}") from error
        return NodeConnection(host, sock, username=_USER, password=self._password)

    def shards(self) -> list[Shard]:
        """Return the masters that own slots. Each is asked itself, because only the two ends of a move know of it."""
        if not self.is_sharded:
            return [self._primary()]
        shards = []
        for fields in self._view(self._host):
            if "master" in fields[2] and not {"fail", "noaddr", "handshake"} & set(fields[2].split(",")):
                ip = fields[1].rpartition("@")[0].rpartition(":")[0]
                own = next(line for line in self._view(ip) if "myself" in line[2])
                if any(entry.startswith("[") for entry in own[8:]):
                    raise JobError(f"Slots are moving at {ip}.")
                ends = [entry.split("-") for entry in own[8:]]
                shards.append(Shard(own[0], ip, int(own[6]), tuple((int(end[0]), int(end[-1])) for end in ends)))
        owned = sorted(slot for shard in shards for first, last in shard.slots for slot in range(first, last + 1))
        if owned != list(range(SLOTS)):
            raise JobError("Not every slot has exactly one master: slots are moving, or a master is down.")
        return sorted((shard for shard in shards if shard.slots), key=lambda shard: shard.slots)

    def _primary(self) -> Shard:
        """Return the primary of a Redis without Cluster, as one shard. The host name has the address of every pod."""
        try:
            addresses = {str(each[4][0]) for each in socket.getaddrinfo(self._host, PORT)}
        except OSError as error:
            raise JobError(f"{self._host}: {error}") from error
        primaries = []
        for ip in addresses:
            with contextlib.suppress(JobError), contextlib.closing((link := self.link(ip)).socket):
                if (info := link.info("server", "replication"))["role"] == "master":
                    primaries.append(Shard(info["run_id"], ip, 0, ((0, SLOTS - 1),)))
        if len(primaries) != 1:
            raise JobError(f"{len(primaries)} servers answer as the primary, so a failover may be under way.")
        return primaries[0]

    def _view(self, host: str) -> list[list[str]]:
        link = self.link(host)
        try:
            return [line.split() for line in link.call("CLUSTER", "NODES").decode().splitlines()]
        finally:
            link.disconnect()
