"""The state of a modelled MySQLCluster: its servers with their transactions, the Service's choice, and the record."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

Transaction = tuple[int, int]  # the UUID of the server that wrote it, and a number
Transactions = frozenset[Transaction]
NONE: Transactions = frozenset()
UNUSED = 0  # an address or a UUID that no server has any more


class Server(NamedTuple):
    """An instance. One that runs without a pod is on a lost node, and Kubernetes has forgotten it."""

    number: int
    uuid: int
    address: int  # also the UID of its pod
    template: int | None  # of its pod, if it has one
    has_statefulset: bool = True
    volume: str | None = "bound"  # or deleted, kept, expired
    label: str | None = None
    terminating: bool = False

    runs: bool = False
    frozen: bool = False
    damaged: bool = False
    node_lost: bool = False
    hidden: bool = False  # from the operator
    cut_off: bool = False  # from the servers that are not

    executed: Transactions = NONE
    received: Transactions = NONE  # in the relay log
    waiting: Transactions = NONE  # in the binary log, until replicas acknowledge them
    purged: Transactions = NONE  # executed, and not in the binary log

    writable: bool = False
    has_clients: bool = False
    acks: int = 0
    source: int | None = None  # an address
    receiving: bool = False
    applying: bool = False
    slow: bool = False  # it applies only when a module waits for that
    donor: int | None = None  # the address that it is cloning
    clone_failed: bool = False

    @property
    def name(self) -> str:
        return f"demo-mysql-{self.number}-0"

    @property
    def held(self) -> Transactions:
        return self.executed | self.received | self.waiting

    @property
    def works(self) -> bool:
        return self.runs and not self.frozen

    @property
    def answers(self) -> bool:
        return self.works and not (self.hidden or self.node_lost)

    @property
    def is_ready(self) -> bool:
        return self.works and not (self.node_lost or self.terminating) and (self.writable or self.applying)

    @property
    def is_in_use(self) -> bool:
        return self.volume in ("bound", "deleted")

    @property
    def is_known(self) -> bool:
        """Whether Kubernetes has any of its objects."""
        return self.has_statefulset or self.template is not None or self.volume is not None

    @property
    def keeps_data(self) -> bool:
        return self.volume == "bound" and not (self.damaged or self.node_lost)

    def reaches(self, other: "Server") -> bool:
        return self.works and other.works and self.cut_off == other.cut_off

    def stopped(self) -> "Server":
        """At its next start, a server commits what was waiting, is read-only, and follows nobody."""
        off: dict[str, Any] = dict.fromkeys(("runs", "frozen", "writable", "has_clients", "receiving"), False)
        after = self._replace(**off, applying=False, slow=False, acks=0, waiting=NONE, donor=None)
        failed = self.clone_failed or self.donor is not None
        return after._replace(executed=self.executed | self.waiting, clone_failed=failed)


class Term(NamedTuple):
    """The record's `primary`."""

    pod: str
    uuid: int
    floor: Transactions
    voters: tuple[tuple[int, str], ...]
    acks: int
    unconfirmed: bool = False
    strays: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Cluster:
    """States are equal if they differ only in names, and in how many transactions are in the same places."""

    instances: int
    servers: tuple[Server, ...] = ()
    template: int = 1
    applied_template: int = 1
    selected: str | None = None
    term: Term | None = None
    formed: bool = False
    failover_to: str | None = None
    loss_is_accepted: bool = False
    is_busy: bool = True  # clients commit all the time
    acknowledged: Transactions = NONE
    errant: Transactions = NONE  # written by a person on a replica
    harm: str = ""  # that has happened since the last task
    may_change: bool = True
    next_name: int = 100  # for an address, a UUID or a transaction

    def named(self, name: str | None) -> Server | None:
        return next((each for each in self.servers if each.is_known and each.name == name), None)

    def at(self, address: int | None) -> Server | None:
        return next((each for each in self.servers if each.address == address), None)

    def source_of(self, server: Server) -> Server | None:
        """The server that this one is connected to."""
        source = self.at(server.source) if server.receiving else None
        return source if source and server.reaches(source) else None

    def replicas_of(self, server: Server) -> list[Server]:
        return [each for each in self.servers if each.source == server.address and self.source_of(each)]

    @property
    def primary(self) -> Server | None:
        """The server that the record names, unless its volume has been emptied."""
        return next((each for each in self.servers if self.term and each.uuid == self.term.uuid), None)

    def changed(self, servers: Iterable[Server], **changes: Any) -> "Cluster":
        chosen = {each.uuid for each in servers}
        now = (each._replace(**changes) if each.uuid in chosen else each for each in self.servers)
        return replace(self, servers=tuple(now))

    def with_server(self, server: Server) -> "Cluster":
        return replace(self, servers=tuple(server if each.uuid == server.uuid else each for each in self.servers))

    def with_new_name(self) -> tuple["Cluster", int]:
        return replace(self, next_name=self.next_name + 1), self.next_name

    @functools.cached_property
    def reduced(self) -> "Cluster":
        """The one state that stands for all that equal this one."""
        return _reduced(self)

    @functools.cached_property
    def _key(self) -> tuple[Any, ...]:
        return tuple(getattr(self.reduced, field.name) for field in fields(self))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Cluster) and self._key == other._key)

    def __hash__(self) -> int:
        return hash(self._key)


_SETS = ("executed", "received", "waiting", "purged")


def _reduced(state: Cluster) -> Cluster:
    servers, term = sorted(state.servers, key=lambda each: (each.number, not each.is_known)), state.term
    recorded = [term.uuid, *(uuid for uuid, _ in sorted(term.voters, key=lambda each: each[1]))] if term else []
    uuids = {old: new for new, old in enumerate(dict.fromkeys([*(each.uuid for each in servers), *recorded]), 1)}
    addresses = {each.address: new for new, each in enumerate(servers, 1)}
    sets = [getattr(each, name) for each in servers for name in _SETS]
    sets += [state.acknowledged, state.errant, term.floor if term else NONE]
    places = {one: (uuids.get(one[0], UNUSED), *(one in each for each in sets)) for one in NONE.union(*sets)}
    names = {place: (place[0], number) for number, place in enumerate(sorted(set(places.values())), 1)}

    def renamed(transactions: Transactions) -> Transactions:
        return frozenset(names[places[each]] for each in transactions)

    def server(old: Server) -> Server:
        changes: dict[str, Any] = {name: renamed(getattr(old, name)) for name in _SETS}
        links = {"source": old.source, "donor": old.donor}
        changes |= {name: addresses.get(address, UNUSED) for name, address in links.items() if address is not None}
        return old._replace(uuid=uuids[old.uuid], address=addresses[old.address], **changes)

    if term:
        voters = tuple(sorted((uuids[uuid], pod) for uuid, pod in term.voters))
        term = term._replace(uuid=uuids[term.uuid], floor=renamed(term.floor), voters=voters)
        term = term._replace(strays=frozenset(uuids[each] for each in term.strays))
    history = {"acknowledged": renamed(state.acknowledged), "errant": renamed(state.errant)}
    return replace(state, servers=tuple(map(server, servers)), term=term, next_name=100 + len(names), **history)  # type: ignore[arg-type]
