"""Takes an RDB from a shard, as a replica would."""

import contextlib
import io
import re
from collections.abc import Iterator

from rolecall_jobs.context import patiently
from rolecall_jobs.errors import JobError
from rolecall_jobs.redis.nodes import Cluster, Link, Shard
from rolecall_jobs.storage import CHUNK


def source(cluster: Cluster, shard: Shard) -> Link:
    """A replica that has all that the master has now, which spares the master a fork. Else the master."""
    master = cluster.link(shard.ip)
    state = master.info("replication")
    for ip in re.findall(r"ip=([^,]+),[^ ]*state=online", " ".join(state.values())):
        with contextlib.suppress(JobError):
            replica = cluster.link(ip)
            patiently(lambda link=replica: _require_caught_up(link, state), 3)  # type: ignore[misc]
            master.disconnect()
            return replica
    return master


def _require_caught_up(replica: Link, master: dict[str, str]) -> None:
    state = replica.info("replication")
    follows = state.get("master_link_status") == "up" and state["master_replid"] == master["master_replid"]
    if not follows or int(state["master_repl_offset"]) < int(master["master_repl_offset"]):
        raise JobError(f"{replica.name} lags behind its master.")


def rdb(link: Link) -> Iterator[bytes]:
    link.call("REPLCONF", "capa", "eof")  # so that the server needs no room on its disk
    link.call("REPLCONF", "rdb-only", 1)
    with link.blaming(), contextlib.closing(link.socket), link.socket.makefile("rb") as stream:
        link.socket.sendall(b"SYNC\r\n")
        while (header := stream.readline()) == b"\n":  # sent to keep the connection alive
            pass
        if header.startswith(b"$EOF:"):
            yield from _up_to(header[5:].strip(), stream)
        elif header.startswith(b"$"):
            yield from _exactly(int(header[1:]), stream)
        else:
            raise ConnectionError(f"it gives no copy ({header.decode(errors='replace').strip()})")


def _up_to(mark: bytes, stream: io.BufferedReader) -> Iterator[bytes]:
    tail = b""
    while tail != mark:
        data = tail + _more(stream, CHUNK)
        tail = data[-len(mark) :]
        yield data[: -len(mark)]


def _exactly(size: int, stream: io.BufferedReader) -> Iterator[bytes]:
    while size:
        data = _more(stream, min(size, CHUNK))
        size -= len(data)
        yield data


def _more(stream: io.BufferedReader, size: int) -> bytes:
    if data := stream.read1(size):
        return data
    raise ConnectionError("the copy broke off")
