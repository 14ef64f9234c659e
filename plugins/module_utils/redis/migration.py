"""The masters of a cluster, as every way of moving slots sees them."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import redis
from ansible.module_utils.basic import AnsibleModule

from .client import Cluster, NodeError, concurrently, parse_info, require_keys, wait_until
from .slot_plan import Memory, Refusal
from .topology import Node, describe_slots, myself, parse_nodes, slots_of, to_bits, to_ranges

# A port-forward stops reading while its replies are unread, so one pipeline must fit in a socket's buffer.
PIPELINE_BYTES = 64 * 1024
RETRY_SECONDS = 10
GOSSIP_SECONDS = 15
SETTLE_SECONDS = 3
TRANSACTION_SLOTS = 256
LANES = 8  # connections to one node, for commands that cannot be pipelined

Command = Sequence[str | bytes | int]


class Refused(NodeError):
    """The node answered with an error."""


class Blocked(NodeError):
    """Going on would evict keys, stall a server or break clients, so the slots stay where they are."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refusal = refusal


class Master:
    """One node, and what it last said about the cluster. Replies are bytes, as a key's name need not be text."""

    def __init__(self, cluster: Cluster, node: Node) -> None:
        self.node = node
        self.id: str = node["id"]
        self.pod: str = node["pod"]
        self._cluster = cluster
        self._open = ExitStack()
        self._connection: redis.Connection | None = None
        self._database = 0
        self._lanes: list[Master] = []
        self.view: list[Node] = []
        self.is_master = False
        self.slots = 0
        self.importing: dict[int, str] = {}
        self.migrating: dict[int, str] = {}

    def close(self) -> None:
        self._connection = None
        self._open.close()
        for lane in self._lanes:
            lane.close()

    def look(self) -> None:
        text = self.call("CLUSTER", "NODES").decode()
        self.view = parse_nodes(text)
        own = myself(self.view)
        self.is_master = "master" in own["flags"]
        self.slots = to_bits(own["slots"])
        # Valkey's replicas repeat the markers of their master.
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
        """Whether it counts no keys in a slot that it neither owns nor imports."""
        return not self.is_valkey and self.version >= (8, 4)

    def sees(self, owner: Master) -> int:
        """The slots that this node takes to be the owner's."""
        return slots_of(entry for entry in self.view if entry["id"] == owner.id)

    def info(self, *sections: str) -> dict[str, str]:
        return parse_info(self.call("INFO", *sections).decode(errors="replace"))

    def setting(self, name: str) -> int:
        return int(self.call("CONFIG", "GET", name)[1])

    def memory(self) -> Memory:
        """Without maxmemory, its capacity is that which the node was given with, if any."""
        info = self.info("memory", "replication")
        backlog = int(info["repl_backlog_size"]) if info["repl_backlog_active"] == "1" else 0
        return Memory(
            used=int(info["used_memory"]) - int(info["mem_not_counted_for_evict"]),
            capacity=int(info["maxmemory"]) or int(self.node.get("capacity", 0)),
            backlog_left=max(backlog - int(info["mem_replication_backlog"]), 0),
        )

    def settled_memory(self) -> Memory:
        """Its memory once it has freed what the last move left: deleted keys, and the buffer of a large key."""

        def is_settled() -> bool:
            info = self.info("memory")
            buffers = int(info["mem_clients_normal"])
            return info["lazyfree_pending_objects"] == "0" and buffers < max(int(info["used_memory"]) // 50, 1 << 19)

        if self.memory().capacity:
            wait_until(is_settled, SETTLE_SECONDS)
        return self.memory()

    def databases(self) -> list[int]:
        """Those that hold keys. Valkey can have several."""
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
        # Valkey 9.1 never resumes a pipeline of which a part arrives while one of its commands is blocked.
        # So each connection carries one command at a time, and together they share the wait for the replicas.
        self._lanes = self._lanes or [Master(self._cluster, self.node) for _ in range(LANES)]
        concurrently(lambda n: [self._lanes[n].call(*command) for command in commands[n::LANES]], range(LANES))

    def transaction(self, commands: Sequence[Command]) -> list[Any]:
        self.call("MULTI")
        *queued, replies = self.replies([*commands, ("EXEC",)])
        for reply in [*queued, *(replies if isinstance(replies, list) else [replies])]:
            if isinstance(reply, Exception):
                raise Refused(f"{self.pod}: a transaction with {_name(commands[0])} failed: {reply}")
        return list(replies)

    def count_hidden_keys(self, slots: Sequence[int]) -> dict[int, int]:
        """As `count_keys`, with hidden keys. They show while a slot is importing, which a transaction keeps unseen."""
        counts = self.count_keys(slots)
        # STABLE would wipe a marker that is already there.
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
        """Pipelines commands that are safe to repeat, and repeats those that the node puts off."""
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
                # Hanging up drops the rest of the pipeline, of which each command might wait as long as this one.
                self.close()
                if not _is_passing(error) or time.monotonic() > deadline:
                    raise Refused(f"{self.pod}: {_name(commands[len(replies)])} failed: {error}") from error
                time.sleep(0.1)

    def replies(self, commands: Sequence[Command], database: int = 0, slow_seconds: float = 0) -> Iterator[Any]:
        """An error is a reply like any other. Read to the end, or call `close`."""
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
    """All masters, each of which has shown its identity. One that was emptied may have become a replica since."""

    def __init__(self, members: list[Master], params: dict[str, Any]) -> None:
        self.all = members
        self.by_id = {master.id: master for master in members}
        self.port: int = params["port"]
        self.login: tuple[str, str] = params["username"], params["password"]

    def look(self) -> None:
        concurrently(Master.look, self.all)

    def await_owner(self, owner: Master, bits: int) -> None:
        def behind() -> list[str]:
            self.look()
            return [master.pod for master in self.all if bits & (~master.sees(owner) | master.open_slots)]

        if not wait_until(lambda: not behind(), GOSSIP_SECONDS) and (pods := behind()):
            raise NodeError(f"{', '.join(pods)}: slots {describe_slots(bits)} are not yet known to be {owner.pod}'s")

    def await_single_claims(self) -> None:
        """For a moment after a hand-over, both ends claim the slots."""

        def disputed() -> int:
            self.look()
            seen = twice = 0
            for master in self.all:
                twice |= seen & master.slots
                seen |= master.slots
            return twice

        if not wait_until(lambda: not disputed(), GOSSIP_SECONDS) and (bits := disputed()):
            raise NodeError(f"Two masters claim slots {describe_slots(bits)}: check that they can reach each other")


@contextmanager
def open_masters(module: AnsibleModule) -> Iterator[Masters]:
    """A NodeError fails the module."""
    require_keys(module, "id")
    cluster = Cluster(module.params)
    masters = Masters([Master(cluster, node) for node in module.params["nodes"]], module.params)
    try:
        with ExitStack() as stack:
            for master in masters.all:
                stack.callback(master.close)
            masters.look()
            yield masters
    except NodeError as error:
        module.fail_json(msg=str(error))


def bits_of(slots: Iterable[int]) -> int:
    return sum(1 << slot for slot in set(slots))


def each_slot(bits: int) -> list[int]:
    return [slot for first, last in to_ranges(bits) for slot in range(first, last + 1)]


def fields(reply: list[Any]) -> dict[str, Any]:
    """A reply in which names and values take turns."""
    items = [item.decode(errors="replace") if isinstance(item, bytes) else item for item in reply]
    return dict(zip(items[::2], items[1::2], strict=True))


def _packed(command: Command) -> bytes:
    """Several times faster than the client's own packer, which matters when there is a command for each key."""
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


def _is_passing(error: redis.ResponseError) -> bool:
    # The client strips the codes that it knows, but not from an error that MIGRATE passes on.
    known = (redis.exceptions.TryAgainError, redis.exceptions.ClusterDownError)
    return isinstance(error, known) or bool(re.search(r"\b(TRYAGAIN|NOREPLICAS|CLUSTERDOWN)\b", str(error)))


def _name(command: Command) -> str:
    """Without the arguments that may be a password or a key's name."""
    return " ".join(map(str, command[: 4 if command[0] == "CLUSTER" else 1]))
