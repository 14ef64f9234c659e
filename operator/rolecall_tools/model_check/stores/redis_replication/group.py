"""The state of a modelled Redis, and what its servers and Kubernetes do to it at once.

Offsets and histories are small numbers that keep only their order, so that there are few states.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

BAD = 0  # the pod template on which no pod starts. The others are numbered from 1


@dataclass(frozen=True)
class Server:
    """A pod with its volume. It is kept while either exists."""

    ordinal: int
    pod: int | None  # its template
    label: str | None = None
    terminating: bool = False
    pvc_deleted: bool = False  # the volume then lasts as long as the pod
    host_lost: bool = False
    cordoned: bool = False  # its volume is tied to a node that is being drained
    evicted: bool = False  # its pod is Pending for that reason

    offset: int = 0  # how much data it has. 0 is none
    lacks_last_writes: bool = False  # those of the moment before a crash
    crashed: bool = False
    served_alone: bool = False  # for minutes, after a restart

    runs: bool = False
    cut_off: bool = False  # from everything
    unreachable: bool = False  # for the operator only
    is_primary: bool = False
    just_ready: bool = False  # it was not ready before its promotion, and no replica has synced since
    paused: bool = False  # by a hand-over, or by fence.sh
    gives_copies: bool = False
    follows: str | None = None
    in_sync: bool = False
    has_synced: bool = False  # since it started, or was last a primary
    history: int = 0  # its replication ID. 0 is one that it shares with no other
    former_history: int = 0

    @property
    def name(self) -> str:
        return f"demo-redis-{self.ordinal}"

    @property
    def can_run(self) -> bool:
        return self.pod not in (None, BAD) and not (self.host_lost or self.evicted)

    @property
    def is_connected(self) -> bool:
        return self.runs and not self.cut_off

    @property
    def answers(self) -> bool:
        return self.is_connected and not self.unreachable

    @property
    def takes_writes(self) -> bool:
        return self.is_primary and self.is_connected and not self.paused

    @property
    def is_ready(self) -> bool:
        return self.is_connected and (self.is_primary or self.in_sync)


@dataclass(frozen=True)
class Record:
    """The key `primary` of the store's record."""

    pod: str
    behind: tuple[str, ...]
    history: int
    offset: int = 0


@dataclass(frozen=True)
class Group:
    instances: int
    pods: int  # of the StatefulSet
    servers: tuple[Server, ...] = ()
    selected: str | None = None  # by the Service
    record: Record | None = None
    may_resume: str | None = None  # the pod that the ConfigMap names for resume.sh
    template: int = 1
    applied_template: int = 1
    last_good_template: int = 1
    failover_to: str | None = None
    loss_is_accepted: bool = False
    may_change: bool = True

    def named(self, name: str | None) -> Server | None:
        return next((server for server in self.servers if server.name == name), None)

    @property
    def serving(self) -> Server | None:
        """The primary that the Service selects, if it runs."""
        server = self.named(self.selected)
        return server if server and server.is_primary else None

    def source_of(self, server: Server) -> Server | None:
        """Returns the primary that this replica can copy from now."""
        source = self.named(server.follows)
        is_open = source and source.is_primary and source.gives_copies and source.is_connected and server.is_connected
        return source if is_open else None

    def most_data(self, on_kept_volumes: bool = False) -> int:
        """A replica that is about to copy a primary with less data does not count."""
        servers = (server for server in self.servers if not (on_kept_volumes and server.pvc_deleted))
        return max((min(each.offset, (self.source_of(each) or each).offset) for each in servers), default=0)

    def changed(self, servers: Iterable[Server], **changes: Any) -> "Group":
        """Returns the group with these servers changed, after what then happens at once."""
        names = {server.name for server in servers}
        changed = (replace(each, **changes) if each.name in names else each for each in self.servers)
        return after_settling(replace(self, servers=tuple(changed)))


def after_settling(group: Group) -> Group:
    servers = {ordinal: Server(ordinal, group.applied_template) for ordinal in range(group.pods)}
    for server in group.servers:
        is_wanted = server.ordinal < group.pods
        if server.pod is not None and is_wanted:
            servers[server.ordinal] = server if server.runs and server.can_run else _stopped(server)
        elif not server.pvc_deleted:
            pod = group.applied_template if is_wanted else None
            servers[server.ordinal] = replace(
                _stopped(server), pod=pod, label=None, terminating=False, evicted=server.cordoned
            )
    group = replace(group, servers=tuple(servers[ordinal] for ordinal in sorted(servers)))
    linked = (replace(s, in_sync=False) if s.in_sync and not group.source_of(s) else s for s in group.servers)
    return replace(group, servers=tuple(linked))


def _stopped(server: Server) -> Server:
    """Returns what is left without the process."""
    kept = ("label", "terminating", "pvc_deleted", "host_lost", "cordoned", "evicted")
    data = () if server.host_lost else ("offset", "lacks_last_writes", "crashed", "served_alone")
    return Server(server.ordinal, server.pod, **{name: getattr(server, name) for name in (*kept, *data)})


def renumbered(group: Group) -> Group:
    """Closes the gaps between the numbers. Not within a run, whose facts hold the old ones."""
    record, servers = group.record, group.servers
    holders: list[Server | Record] = [*servers, *filter(None, [record])]
    offsets = sorted({0, *(each.offset for each in holders)}).index
    histories = sorted({0, *(each.history for each in holders)})

    def history(old: int) -> int:
        return histories.index(old) if old in histories else 0

    return replace(
        group,
        record=record and replace(record, offset=offsets(record.offset), history=history(record.history)),
        servers=tuple(
            replace(s, offset=offsets(s.offset), history=history(s.history), former_history=history(s.former_history))
            for s in servers
        ),
    )


def healthy_group(instances: int) -> Group:
    server = Server(0, 1, offset=1, runs=True, gives_copies=True, history=1)
    replica = replace(server, label="replica", follows=server.name, in_sync=True, has_synced=True)
    replicas = (replace(replica, ordinal=ordinal) for ordinal in range(1, instances))
    servers = (replace(server, label="primary", is_primary=True), *replicas)
    return Group(instances, instances, servers, server.name, Record(server.name, (), 1), may_resume=server.name)
