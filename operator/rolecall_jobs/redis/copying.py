"""Streams an RDB from a shard with SYNC, as a replica would."""

import contextlib
import io
import re
from collections.abc import Iterator

from rolecall_jobs.context import with_retries
from rolecall_jobs.errors import JobError
from rolecall_jobs.redis.nodes import Cluster, NodeConnection, Shard
from rolecall_jobs.storage import CHUNK


def source(cluster: Cluster, shard: Shard) -> NodeConnection:
    """Connect to a replica that has caught up, which saves the master a fork. If there is none, use the master."""
    master = cluster.link(shard.ip)
    state = master.info("replication")
    for ip in re.findall(r"ip=([^,]+),[^ ]*state=online", " ".join(state.values())):
        with contextlib.suppress(JobError):
            replica = cluster.link(ip)
            with_retries(lambda link=replica: _require_caught_up(link, state), 3)  # type: ignore[misc]
            master.disconnect()
            return replica
    return master


def _require_caught_up(replica: NodeConnection, master: dict[str, str]) -> None:
    state = replica.info("replication")
    follows = state.get("master_link_status") == "up" and state["master_replid"] == master["master_replid"]
    if not follows or int(state["master_repl_offset"]) < int(master["master_repl_offset"]):
        raise JobError(f"{replica.name} lags behind its master.")


def rdb(link: NodeConnection) -> Iterator[bytes]:
    """Yield the server's RDB in chunks, and close the connection."""
    link.call("REPLCONF", "capa", "eof")  # so that the server needs no room on its disk
    link.call("REPLCONF", "rdb-only", 1)
    # Otherwise Valkey 9.1 uses the format of Redis 7.2, and fails on data that this lacks, such as expiring fields.
    if int((version := link.info("server").get("valkey_version", "0")).partition(".")[0]) >= 9:
        link.call("REPLCONF", "version", version)
    with link.translate_errors(), contextlib.closing(link.socket), link.socket.makefile("rb") as stream:
        link.socket.sendall(b"SYNC\r\n")
        while (header := stream.readline()) == b"\n":  # sent to keep the connection alive
            pass
        if header.startswith(b"$EOF:"):
            yield from _read_until(header[5:].strip(), stream)
        elif header.startswith(b"$"):
            yield from _read_exactly(int(header[1:]), stream)
        else:
            raise ConnectionError(f"it refused to send an RDB ({header.decode(errors='replace').strip()})")


def _read_until(mark: bytes, stream: io.BufferedReader) -> Iterator[bytes]:
    tail = b""
    while tail != mark:
        data = tail + _read_chunk(stream, CHUNK)
        tail = data[-len(mark) :]
        yield data[: -len(mark)]


def _read_exactly(size: int, stream: io.BufferedReader) -> Iterator[bytes]:
    while size:
        data = _read_chunk(stream, min(size, CHUNK))
        size -= len(data)
        yield data


def _read_chunk(stream: io.BufferedReader, size: int) -> bytes:
    if data := stream.read1(size):
        return data
    raise ConnectionError("the connection closed before the RDB was complete")
