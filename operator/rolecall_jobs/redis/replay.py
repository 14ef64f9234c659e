"""Copies the scratch server's keys into a cluster with any number of shards, each key to the master of its slot."""

import contextlib
from collections.abc import Iterator, Sequence

import redis
from redis.crc import key_slot

from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.redis.nodes import SLOTS, Cluster, NodeConnection

Ranges = Sequence[tuple[int, int]]

_BATCH = 500
_BATCH_BYTES = 8 * 2**20
# The same keys may need a little more memory in another server. Without this, a full cache could not be restored.
_MOST_EVICTED = 0.1
_TOO_SMALL = "The data does not fit: raise maxmemory and the memory limit, or spec.shards of a RedisCluster."


class Replay:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._shards = cluster.shards()
        self._masters = [cluster.link(shard.ip) for shard in self._shards]
        self._master_of = {
            slot: master
            for shard, master in zip(self._shards, self._masters, strict=True)
            for slot in _each(shard.slots)
        }
        self._evicted = self._count_evicted()
        self._database = 0

    def functions(self, scratch: NodeConnection) -> None:
        if scratch.call("FUNCTION", "LIST"):
            libraries = scratch.call("FUNCTION", "DUMP")
            for master in self._masters:
                master.call("FUNCTION", "RESTORE", libraries, "REPLACE")

    def keys(self, scratch: NodeConnection, database: int, slots: Ranges | None) -> None:
        """Copy the keys that are in `slots`. An RDB may also hold leftovers of a slot that has moved away."""
        wanted = set(_each(slots or [(0, SLOTS - 1)]))
        self._select(database)
        scratch.call("SELECT", database)
        cursor = None
        while cursor != b"0":
            cursor, keys = scratch.call("SCAN", cursor or 0, "COUNT", _BATCH)
            placed = [(key, slot) for key in keys if (slot := key_slot(key)) in wanted]
            for batch in _by_size(scratch, placed):
                self._copy(scratch, batch)

    def finish(self) -> dict[str, int]:
        """Wait until the keys are replicated and on disk. Return how many `keys` there are, and were `evicted`."""
        for master in self._masters:
            replicas = int(master.info("replication")["connected_slaves"])
            if master.call("WAIT", replicas, 100_000) < replicas:
                raise JobError(f"The replicas of {master.name} did not catch up.")
            with contextlib.suppress(JobError):  # WAITAOF needs Redis 7.2.
                master.call("WAITAOF", 1, 0, 10_000)
        if self._cluster.shards() != self._shards:
            raise JobError("A master changed during the restore.")
        spaces = (counts for master in self._masters for counts in master.info("keyspace").values())
        keys = sum(int(counts.split(",")[0].removeprefix("keys=")) for counts in spaces)
        if (evicted := self._count_evicted() - self._evicted) > _MOST_EVICTED * (keys + evicted):
            raise PermanentError(_TOO_SMALL)
        return {"keys": keys, "evicted": evicted}

    def _copy(self, scratch: NodeConnection, placed: list[tuple[bytes, int]]) -> None:
        """Copy keys with DUMP and RESTORE, holding only one value in memory at a time."""
        sent = []
        with scratch.translate_errors():
            commands = [(command, key) for key, _ in placed for command in ("PEXPIRETIME", "DUMP")]
            scratch.send_packed_command(scratch.pack_commands(commands))
            for key, slot in placed:
                expiry, value = scratch.read_response(), scratch.read_response()
                if value is not None:  # None if the key has just expired
                    master = self._master_of[slot]
                    with master.translate_errors():
                        master.send_command("RESTORE", key, max(expiry, 0), value, "REPLACE", "ABSTTL")
                    sent.append(master)
                del value  # before the next one is read
        for master in sent:
            with master.translate_errors():
                try:
                    master.read_response()
                except redis.OutOfMemoryError:
                    raise PermanentError(_TOO_SMALL) from None

    def _select(self, database: int) -> None:
        if database != self._database:
            try:
                for master in self._masters:
                    master.call("SELECT", database)
            except JobError as error:
                raise PermanentError(
                    f"The data has keys in database {database}, which this cluster lacks ({error})."
                ) from None
            self._database = database

    def _count_evicted(self) -> int:
        return sum(int(master.info("stats")["evicted_keys"]) for master in self._masters)


def _by_size(scratch: NodeConnection, placed: list[tuple[bytes, int]]) -> Iterator[list[tuple[bytes, int]]]:
    """Split keys into batches of a few MiB. The server buffers a batch's replies, and it may have a memory limit."""
    with scratch.translate_errors():
        scratch.send_packed_command(scratch.pack_commands([("MEMORY", "USAGE", key) for key, _ in placed]))
        sizes = [scratch.read_response() or 0 for _ in placed]
    start = total = 0
    for index, size in enumerate(sizes):
        if total and total + size > _BATCH_BYTES:
            yield placed[start:index]
            start, total = index, 0
        total += size
    yield placed[start:]


def _each(ranges: Ranges) -> Iterator[int]:
    return (slot for first, last in ranges for slot in range(first, last + 1))
