"""What clients, replication and Kubernetes do at once after each task and event, and the harm that may come of it."""

from collections.abc import Collection
from dataclasses import replace

from rolecall_tools.model_check.stores.mysql.cluster import NONE, Cluster, Server, Term


def healthy_cluster(instances: int) -> Cluster:
    data, acks = frozenset({(1, 1)}), (instances - 1) // 2
    primary = Server(0, 1, 1, 1, label="primary", runs=True, executed=data, writable=True, has_clients=True, acks=acks)
    replica = Server(0, 0, 0, 1, label="replica", runs=True, executed=data, source=1, receiving=True, applying=True)
    replicas = [replica._replace(number=each, uuid=each + 1, address=each + 1) for each in range(1, instances)]
    term = Term(primary.name, 1, data, tuple((each.uuid, each.name) for each in replicas), acks)
    state = Cluster(instances, (primary, *replicas), selected=primary.name, term=term, formed=True, acknowledged=data)
    return after_traffic(state)


def after_traffic(state: Cluster) -> Cluster:
    """Clients are everywhere, and stay with a server for as long as it is writable."""
    state = _after_replication(_after_kubernetes(state))
    for server in state.servers:
        if server.writable and server.works and (server.has_clients or server.name == state.selected):
            state = state.changed([server], has_clients=True)
            if state.is_busy and not server.waiting:
                state = _after_replication(after_commit_begins(state, server))
    return state


def after_commit_begins(state: Cluster, server: Server, reaching: Collection[Server] = ()) -> Cluster:
    state, number = state.with_new_name()
    new = {(server.uuid, number)}
    for replica in reaching:
        state = state.changed([replica], received=replica.received | new)
    return after_acknowledgements(state.changed([server], waiting=server.waiting | new))


def after_acknowledgements(state: Cluster) -> Cluster:
    """An acknowledgement counts even if its replica has stopped since."""
    for server in (each for each in state.servers if each.waiting and each.works):
        others = [each.held for each in state.servers if each.source == server.address]
        if ended := frozenset(one for one in server.waiting if sum(one in each for each in others) >= server.acks):
            if not state.acknowledged <= server.held:
                harm = f"{server.name} acknowledges a commit, although it lacks one that was acknowledged before."
                state = replace(state, harm=state.harm or harm)
            elif state.term and server.acks < state.term.acks:
                harm = f"{server.name} acknowledges a commit that fewer replicas have than the record says."
                state = replace(state, harm=state.harm or harm)
            state = state.changed([server], executed=server.executed | ended, waiting=server.waiting - ended)
            state = replace(state, acknowledged=state.acknowledged | ended)
    return state


def _after_replication(state: Cluster) -> Cluster:
    servers = []
    for server in state.servers:
        if source := state.source_of(server):
            log = source.executed | source.waiting
            is_ahead = any(uuid == source.uuid for uuid, _ in server.held - log)
            if is_ahead or not source.purged <= server.held:  # MySQL's error 1236
                server = server._replace(receiving=False)
            elif new := log - server.held:
                server = server._replace(received=server.received | new)
                if new & state.errant:
                    state = replace(state, harm=f"An errant transaction spreads from {source.name} to {server.name}.")
        if server.works and server.applying and not server.slow and not server.received <= server.executed:
            server = server._replace(executed=server.executed | server.received)
        servers.append(server)
    return after_acknowledgements(replace(state, servers=tuple(servers)))


def _after_kubernetes(state: Cluster) -> Cluster:
    """A deleted PVC goes with its pod, and a StatefulSet creates what it lacks."""
    servers = []
    for server in state.servers:
        if server.template is None and server.volume == "deleted":
            server = server._replace(volume=None)
        if server.template is None and server.has_statefulset:
            state, name = state.with_new_name()
            if server.volume is None:
                server = Server(server.number, name, name, None)
            server = server._replace(address=name, template=state.applied_template, label=None, terminating=False)
        if server.is_known or server.runs:
            servers.append(server)
    return replace(state, servers=tuple(servers))


def emptied(state: Cluster, server: Server) -> Cluster:
    """The server starts again in the same pod, with no data and so with a new UUID."""
    state, uuid = state.with_new_name()
    new = server.stopped()._replace(uuid=uuid, executed=NONE, received=NONE, purged=NONE, source=None)
    return replace(state, servers=tuple(new if each.uuid == server.uuid else each for each in state.servers))
