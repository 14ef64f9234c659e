"""Connections to the masters of a cluster, shared by classic migration, atomic migration and repair."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import redis
from ansible.module_utils.basic import AnsibleModule

from ..findings import name_list
from ..waiting import concurrently, wait_until
from .client import Cluster, NodeError, parse_info, require_keys
from .slot_plan import Memory, Refusal
from .topology import Node, myself, parse_nodes, slots_of, summarize_slots, to_bits, to_ranges

# A port-forward stops reading while its replies are unread, so one pipeline must fit in a socket's buffer.
PIPELINE_BYTES = 64 * 1024
RETRY_SECONDS = 10
GOSSIP_SECONDS = 15
SETTLE_SECONDS = 3
TRANSACTION_SLOTS = 256
PARALLEL_CONNECTIONS = 8  # connections to one node, for commands that cannot be pipelined

Command = Sequence[str | bytes | int]


class CommandError(NodeError):
    """The node answered with an error."""


class MoveBlocked(NodeError):
    """Continuing would evict keys, stall a server or break clients, so the slots stay where they are."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refusal = refusal


class Master:
    """A connection to one master, and its last view of the cluster. Replies are bytes, as keys may be binary."""

    def __init__(self, cluster: Cluster, node: Node) -> None:
        self.node = node
        self.id: str = node["id"]
        self.pod: str = node["pod"]
        self._cluster = cluster
        self._open = ExitStack()
        self._connection: redis.Connection | None = None
        self._database = 0
        self._extra_connections: list[Master] = []
        self.view: list[Node] = []
        self.is_master = False
        self.slots = 0
        self.importing: dict[int, str] = {}
        self.migrating: dict[int, str] = {}

    def close(self) -> None:
        self._connection = None
        self._open.close()
        for extra in self._extra_connections:
            extra.close()

    def refresh(self) -> None:
        """Read the node's role, slots and open slots again."""
        text = self.call("CLUSTER", "NODES").decode()
        self.view = parse_nodes(text)
        own = myself(self.view)
        self.is_master = "master" in own["flags"]
        self.slots = to_bits(own["slots"])
        # Ignore a replica's IMPORTING and MIGRATING markers: Valkey's replicas repeat those of their master.
        markers = re.findall(r"\[(\d+)-([<>])-(\w+)\]", text) if self.is_master else []
        self.importing = {int(slot): peer for slot, arrow, peer in markers if arrow == "<"}
        self.migrating = {int(slot): peer for slot, arrow, peer in markers if arrow == ">"}

    @property
    def open_slots(self) -> int:
        return bits_of([*self.importing, *self.migrating])

    @cached_property
    def _server(self) -> dict[str, str]:
        return self.info("server")

    @property
    def is_valkey(self) -> bool:
        return "valkey_version" in self._server

    @property
    def version(self) -> tuple[int, ...]:
        """The major and the minor number."""
        return tuple(map(int, self._server["valkey_version" if self.is_valkey else "redis_version"].split(".")[:2]))

    @cached_property
    def modules(self) -> set[str]:
        return {fields(module)["name"] for module in self.call("MODULE", "LIST")}

    @property
    def awaits_replicas(self) -> bool:
        """Whether each SETSLOT blocks until the replicas have it."""
        return any(entry["master_id"] == self.id for entry in self.view) and self.is_valkey

    @property
    def hides_keys(self) -> bool:
        """Whether it reports 0 keys for a slot that it neither owns nor imports, even if it has some."""
        return not self.is_valkey and self.version >= (8, 4)

    def slots_in_view(self, owner: Master) -> int:
        """Return the slots that belong to `owner` in this node's view."""
        return slots_of(entry for entry in self.view if entry["id"] == owner.id)

    def info(self, *sections: str) -> dict[str, str]:
        return parse_info(self.call("INFO", *sections).decode(errors="replace"))

    def setting(self, name: str) -> int:
        return int(self.call("CONFIG", "GET", name)[1])

    def memory(self) -> Memory:
        """Return its memory use. Without maxmemory, the capacity is the `capacity` in the module's input, if any."""
        info = self.info("memory", "replication")
        backlog = int(info["repl_backlog_size"]) if info["repl_backlog_active"] == "1" else 0
        return Memory(
            used=int(info["used_memory"]) - int(info["mem_not_counted_for_evict"]),
            capacity=int(info["maxmemory"]) or int(self.node.get("capacity", 0)),
            backlog_left=max(backlog - int(info["mem_replication_backlog"]), 0),
        )

    def settled_memory(self) -> Memory:
        """Return its memory use after it has freed what the last move left: deleted keys and a large key's buffer."""

        def is_settled() -> bool:
            info = self.info("memory")
            buffers = int(info["mem_clients_normal"])
            return info["lazyfree_pending_objects"] == "0" and buffers < max(int(info["used_memory"]) // 50, 1 << 19)

        if self.memory().capacity:
            wait_until(is_settled, SETTLE_SECONDS)
        return self.memory()

    def databases(self) -> list[int]:
        """Return the numbers of the databases that hold keys. A Valkey cluster can have several."""
        return [int(name[2:]) for name in self.info("keyspace") if re.fullmatch(r"db\d+", name)]

    def count_keys(self, slots: Sequence[int]) -> dict[int, int]:
        counts = dict.fromkeys(slots, 0)
        for database in self.databases():
            replies = self.run([("CLUSTER", "COUNTKEYSINSLOT", slot) for slot in slots], database)
            counts = {slot: counts[slot] + count for slot, count in zip(slots, replies, strict=True)}
        return counts

    def set_slots(self, slots: Sequence[int], *state: str) -> None:
        commands: list[Command] = [("CLUSTER", "SETSLOT", slot, *state) for slot in slots]
        if not self.awaits_replicas:
            self.run(commands)
            return
        # Valkey 9.1 never resumes a pipeline if part of it arrives while one of its commands is blocked. So send one
        # command at a time, over several connections that wait for the replicas in parallel.
        self._extra_connections = self._extra_connections or [
            Master(self._cluster, self.node) for _ in range(PARALLEL_CONNECTIONS)
        ]
        concurrently(
            lambda n: [self._extra_connections[n].call(*command) for command in commands[n::PARALLEL_CONNECTIONS]],
            range(PARALLEL_CONNECTIONS),
        )

    def transaction(self, commands: Sequence[Command]) -> list[Any]:
        self.call("MULTI")
        *queued, replies = self.replies([*commands, ("EXEC",)])
        for reply in [*queued, *(replies if isinstance(replies, list) else [replies])]:
            if isinstance(reply, Exception):
                raise CommandError(f"{self.pod}: a transaction with {_name(commands[0])} failed: {reply}")
        return list(replies)

    def count_hidden_keys(self, slots: Sequence[int]) -> dict[int, int]:
        """Like `count_keys`, but include hidden keys (see `hides_keys`).

        They are counted only while the slot is importing. A transaction sets that state and clears it again, so that no
        client sees it.
        """
        counts = self.count_keys(slots)
        # Skip open slots, because STABLE would clear their markers.
        hidden = each_slot(bits_of(slots) & ~self.slots & ~self.open_slots) if self.hides_keys else []
        for start in range(0, len(hidden), TRANSACTION_SLOTS):
            batch = hidden[start : start + TRANSACTION_SLOTS]
            commands: list[Command] = []
            for slot in batch:
                commands += [
                    ("CLUSTER", "SETSLOT", slot, "IMPORTING", self.id),
                    ("CLUSTER", "COUNTKEYSINSLOT", slot),
                    ("CLUSTER", "SETSLOT", slot, "STABLE"),
                ]
            counts.update(zip(batch, self.transaction(commands)[1::3], strict=True))
        return counts

    def call(self, *command: str | bytes | int) -> Any:
        return self.run([command])[0]

    def run(self, commands: Sequence[Command], database: int = 0, slow_seconds: float = 0) -> list[Any]:
        """Pipeline commands that are safe to repeat, and retry from the first one that gets a transient error."""
        replies: list[Any] = []
        deadline = time.monotonic() + RETRY_SECONDS
        while True:
            try:
                for reply in self.replies(commands[len(replies) :], database, slow_seconds):
                    if isinstance(reply, redis.ResponseError):
                        raise reply
                    replies.append(reply)
                return replies
            except redis.ResponseError as error:
                # Disconnect to drop the rest of the pipeline, where each command might wait as long as this one did.
                self.close()
                if not _is_transient(error) or time.monotonic() > deadline:
                    raise CommandError(f"{self.pod}: {_name(commands[len(replies)])} failed: {error}") from error
                time.sleep(0.1)

    def replies(self, commands: Sequence[Command], database: int = 0, slow_seconds: float = 0) -> Iterator[Any]:
        """Yield each reply, with errors as values. The caller must read all of them, or call `close`."""
        try:
            connection = self._connect()
            if database != self._database:
                connection.send_command("SELECT", database)
                connection.read_response()
                self._database = database
            for pipeline in _pipelines(commands):
                connection.send_packed_command([b"".join(pipeline)])
                for _ in pipeline:
                    if slow_seconds:
                        connection.can_read(timeout=slow_seconds)
                    try:
                        yield connection.read_response(disable_decoding=True)
                    except redis.ResponseError as error:
                        yield error
        except (redis.RedisError, OSError) as error:
            self.close()
            raise NodeError(f"{self.pod}: {error}") from error

    def _connect(self) -> redis.Connection:
        if self._connection is None:
            session = self._open.enter_context(self._cluster.session(self.node))
            session.verified_view()
            self._connection, self._database = session._connection, 0
        return self._connection


class Masters:
    """All masters, with their identities verified. One that lost its last slot may since have become a replica."""

    def __init__(self, members: list[Master], params: dict[str, Any]) -> None:
        self.all = members
        self.by_id = {master.id: master for master in members}
        self.port: int = params["port"]
        self.login: tuple[str, str] = params["username"], params["password"]

    def refresh(self) -> None:
        concurrently(Master.refresh, self.all)

    def await_owner(self, owner: Master, bits: int) -> None:
        """Wait until every master sees `owner` as the owner of these slots, and none has them open."""

        def behind() -> list[str]:
            self.refresh()
            return [master.pod for master in self.all if bits & (~master.slots_in_view(owner) | master.open_slots)]

        if not wait_until(lambda: not behind(), GOSSIP_SECONDS) and (pods := behind()):
            raise NodeError(
                f"{name_list(pods)}: timed out waiting to see {owner.pod} own slots {summarize_slots(bits)}"
            )

    def await_single_claims(self) -> None:
        """Wait until no slot has two owners. Both ends claim a slot for a moment after it is handed over."""

        def disputed() -> int:
            self.refresh()
            seen = twice = 0
            for master in self.all:
                twice |= seen & master.slots
                seen |= master.slots
            return twice

        if not wait_until(lambda: not disputed(), GOSSIP_SECONDS) and (bits := disputed()):
            raise NodeError(f"Two masters claim slots {summarize_slots(bits)}: check that they can reach each other")


@contextmanager
def open_masters(module: AnsibleModule) -> Iterator[Masters]:
    """Connect to the module's nodes. A NodeError fails the module."""
    require_keys(module, "id")
    cluster = Cluster(module.params)
    masters = Masters([Master(cluster, node) for node in module.params["nodes"]], module.params)
    try:
        with ExitStack() as stack:
            for master in masters.all:
                stack.callback(master.close)
            masters.refresh()
            yield masters
    except NodeError as error:
        module.fail_json(msg=str(error))


def bits_of(slots: Iterable[int]) -> int:
    return sum(1 << slot for slot in set(slots))


def each_slot(bits: int) -> list[int]:
    return [slot for first, last in to_ranges(bits) for slot in range(first, last + 1)]


def fields(reply: list[Any]) -> dict[str, Any]:
    """Turn a reply of alternating names and values into a dict."""
    items = [item.decode(errors="replace") if isinstance(item, bytes) else item for item in reply]
    return dict(zip(items[::2], items[1::2], strict=True))


def _packed(command: Command) -> bytes:
    """Encode a command. This is several times faster than redis-py, which matters with one command for each key."""
    words = [word if isinstance(word, bytes) else str(word).encode() for word in command]
    return b"*%d\r\n" % len(words) + b"".join([b"$%d\r\n%b\r\n" % (len(word), word) for word in words])


def _pipelines(commands: Sequence[Command]) -> Iterator[list[bytes]]:
    pipeline: list[bytes] = []
    size = 0
    for command in commands:
        packed = _packed(command)
        if pipeline and size + len(packed) > PIPELINE_BYTES:
            yield pipeline
            pipeline, size = [], 0
        pipeline.append(packed)
        size += len(packed)
    if pipeline:
        yield pipeline


def _is_transient(error: redis.ResponseError) -> bool:
    # redis-py turns the error codes that it knows into classes, except in an error that MIGRATE passes on.
    known = (redis.exceptions.TryAgainError, redis.exceptions.ClusterDownError)
    return isinstance(error, known) or bool(re.search(r"\b(TRYAGAIN|NOREPLICAS|CLUSTERDOWN)\b", str(error)))


def _name(command: Command) -> str:
    """Name a command for an error message, without arguments that may be a password or a key."""
    return " ".join(map(str, command[: 4 if command[0] == "CLUSTER" else 1]))
