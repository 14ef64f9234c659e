"""Servers on loopback addresses that answer the operator's questions as the nodes of a healthy Redis Cluster would."""

import contextlib
import hashlib
import socketserver
import threading
from collections.abc import Iterator
from typing import Any

_SLOTS = 16384


def address(shard: int, ordinal: int) -> str:
    return f"127.77.{ordinal}.{shard + 1}"


@contextlib.contextmanager
def serving(shards: int, acl_revision: str) -> Iterator[None]:
    """Each shard has a master and one replica."""
    with contextlib.ExitStack() as stack:
        for shard in range(shards):
            for ordinal in range(2):
                server = stack.enter_context(_Server((address(shard, ordinal), 6379), _Connection))
                server.replies = _replies(shards, shard, ordinal, acl_revision)
                threading.Thread(target=server.accept_until_closed, daemon=True).start()
        yield


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    replies: dict[bytes, bytes]

    def accept_until_closed(self) -> None:
        """Unlike serve_forever, this does not poll."""
        with contextlib.suppress(OSError):
            while True:
                self.process_request(*self.get_request())


class _Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            while count := self.rfile.readline():
                words = [self.rfile.read(int(self.rfile.readline()[1:]) + 2)[:-2] for _ in range(int(count[1:]))]
                known = (self.server.replies.get(b" ".join(words[:length])) for length in (3, 2, 1))
                self.wfile.write(next(filter(None, known), b"+OK\r\n"))


def _replies(shards: int, shard: int, ordinal: int, acl_revision: str) -> dict[bytes, bytes]:
    nodes = "".join(
        _line(shards, each, number, (each, number) == (shard, ordinal)) for each in range(shards) for number in range(2)
    )
    replica = f"role:slave\r\nmaster_host:{address(shard, 0)}\r\nmaster_link_status:up\r\nslave_repl_offset:100\r\n"
    info = "redis_version:8.8.0\r\nused_memory:2000000\r\nmaxmemory:104857600\r\nloading:0\r\ndb0:keys=10\r\n"
    replies = {
        "CLUSTER NODES": nodes,
        "CLUSTER INFO": "cluster_state:ok\r\n",
        "INFO": info + (replica if ordinal else "role:master\r\n"),
        "ACL LIST": ["user default on"],
        "ACL GETUSER rolecall-revision": ["passwords", [acl_revision]],
        "ACL GETUSER": ["commands", "+psync +sync"],
        "CONFIG GET masteruser": ["masteruser", "replication"],
        "CONFIG GET": ["cluster-node-timeout", "5000"],
    }
    return {command.encode(): _encoded(reply).encode() for command, reply in replies.items()}


def _line(shards: int, shard: int, ordinal: int, is_own: bool) -> str:
    start = f"{_id(shard, ordinal)} {address(shard, ordinal)}:6379@16379 {'myself,' if is_own else ''}"
    if ordinal:
        return f"{start}slave {_id(shard, 0)} 0 1700000000000 {shard + 1} connected\n"
    slots = f"{_SLOTS * shard // shards}-{_SLOTS * (shard + 1) // shards - 1}"
    return f"{start}master - 0 1700000000000 {shard + 1} connected {slots}\n"


def _id(shard: int, ordinal: int) -> str:
    return hashlib.sha256(address(shard, ordinal).encode()).hexdigest()[:40]


def _encoded(reply: Any) -> str:
    if isinstance(reply, list):
        return f"*{len(reply)}\r\n" + "".join(map(_encoded, reply))
    return f"${len(reply)}\r\n{reply}\r\n"
