"""What goes wrong in a modelled MySQLCluster, and what then comes right without the runbook."""

from collections.abc import Iterator
from dataclasses import replace

from rolecall_tools.model_check.model import Changes
from rolecall_tools.model_check.stores.mysql import traffic
from rolecall_tools.model_check.stores.mysql.cluster import NONE, Cluster, Server


def faults(state: Cluster, server: Server) -> Changes[Cluster]:
    yield from outages(state, server)
    name = server.name
    yield f"The operator cannot reach {name}.", state.changed([server], hidden=True)
    yield f"Someone deletes the pod {name}.", state.changed([server], terminating=True)
    if server.volume == "bound":
        yield f"Someone deletes the PVC of {name}.", state.changed([server], volume="deleted")
    text = f"Kubernetes and the operator lose the node of {name} for good, but its server runs on."
    yield text, state.changed([server], node_lost=True)
    if server.has_clients and not server.waiting:
        for text, during in _commits(state, server):
            for what, after in outages(during, during.at(server.address) or server):
                yield f"{text} {what}", after
    if server.has_clients:
        yield f"The binary logs of {name} expire.", state.changed([server], purged=server.executed)
    if server.receiving and server is not state.primary:
        yield f"{name} is slow to apply what it receives.", state.changed([server], slow=True)
        yield f"Someone stops the replication of {name}.", state.changed([server], receiving=False, applying=False)
        yield f"Someone makes the replica {name} writable.", state.changed([server], writable=True)
        after, number = state.with_new_name()
        new = {(server.uuid, number)}
        after = replace(after, errant=after.errant | new).changed([server], executed=server.executed | new)
        yield f"Someone writes on the replica {name}.", after


def outages(state: Cluster, server: Server) -> Changes[Cluster]:
    name, stopped = server.name, server.stopped()
    yield f"{name} crashes.", state.with_server(stopped)
    yield f"{name} freezes.", state.changed([server], frozen=True)
    yield f"{name} is cut off from the other servers.", state.changed([server], cut_off=True)
    yield f"{name} is cut off from all but its clients.", state.changed([server], cut_off=True, hidden=True)
    yield f"The node of {name} is lost for good.", state.with_server(stopped._replace(node_lost=True))
    yield f"{name} crashes, and its files are damaged.", state.with_server(stopped._replace(damaged=True))
    yield f"The volume of {name} is emptied.", traffic.emptied(state, server)


def _commits(state: Cluster, primary: Server) -> Changes[Cluster]:
    """The moments of a commit at which a fault leaves the servers with different transactions."""
    if primary.acks:
        yield "A commit has reached no replica.", traffic.after_commit_begins(state, primary)
    replicas = state.replicas_of(primary)
    for count in range(1, min(primary.acks + 1, len(replicas))):
        reached = replicas[-count:]
        text = f"A commit has reached only the relay log of {names(reached)}."
        yield text, traffic.after_commit_begins(state, primary, reached).changed(reached, slow=True)


def wide_faults(state: Cluster) -> Changes[Cluster]:
    """The faults that strike several servers."""
    running = [each for each in state.servers if each.runs and not each.node_lost]
    if len(running) > 1:
        stopped = tuple(each.stopped() if each in running else each for each in state.servers)
        yield "Every server crashes.", replace(state, servers=stopped)
        for text, hidden in (("the other servers", False), ("all but their clients", True)):
            after = state.changed(running[:2], cut_off=True, hidden=hidden)
            yield f"{names(running[:2])} are cut off from {text}.", after
        yield "The operator can reach no server.", state.changed(running, hidden=True)


def recoveries(state: Cluster) -> Iterator[tuple[str, str, Cluster]]:
    """Yields each with its kind first."""
    for server in state.servers:
        name = server.name
        if server.node_lost:
            if server.runs and server.template is None:
                yield "end", f"The server that was {name} is switched off.", state.with_server(server.stopped())
        elif server.terminating:
            gone = server.stopped()._replace(template=None, terminating=False, label=None)
            yield "end", f"The pod {name} ends.", state.with_server(gone)
        elif server.template is not None and not (server.runs or server.damaged):
            yield "start", f"{name} starts.", state.changed([server], runs=True)
        elif server.frozen:
            yield "thaw", f"{name} runs again.", state.changed([server], frozen=False)
        elif server.donor is not None:
            yield "clone", *_end_of_clone(state, server)
        elif server.slow:
            yield "apply", f"{name} applies at full speed again.", state.changed([server], slow=False)
    if any(each.cut_off or each.hidden for each in state.servers):
        yield "network", "The network is whole again.", state.changed(state.servers, cut_off=False, hidden=False)


def _end_of_clone(state: Cluster, server: Server) -> tuple[str, Cluster]:
    if not ((donor := state.at(server.donor)) and server.reaches(donor)):
        return f"The clone onto {server.name} fails.", state.changed([server], donor=None, clone_failed=True)
    copy = server.stopped()._replace(runs=True, clone_failed=False, received=NONE)
    after = state.with_server(copy._replace(executed=donor.executed, purged=donor.executed))
    return f"The clone onto {server.name} ends.", after


def names(servers: list[Server]) -> str:
    return " and ".join(server.name for server in servers)
