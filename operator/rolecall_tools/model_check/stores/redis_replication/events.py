"""What happens to a modelled Redis between runs: faults, and what servers, clients and Kubernetes do by themselves."""

from dataclasses import replace

from rolecall_tools.model_check.model import Changes
from rolecall_tools.model_check.stores.redis_replication.actions import after_promotion, names
from rolecall_tools.model_check.stores.redis_replication.group import BAD, Group, Server


def faults(state: Group, server: Server) -> Changes[Group]:
    name = server.name
    if server is state.serving:
        crashed = state.changed([server], runs=False, crashed=True)
        if replicas := [each for each in state.servers if each.in_sync and each.follows == name]:
            after = crashed.changed([server, *replicas[:-1]], lacks_last_writes=True)
            yield f"{name} crashes, and only {replicas[-1].name} has its last writes.", after
        else:
            yield f"{name} crashes.", crashed
    if not server.terminating:
        yield f"Someone deletes the pod {name}.", state.changed([server], terminating=True)
    yield f"{name} loses its node and its volume.", state.changed([server], host_lost=True)
    if not server.pvc_deleted:
        yield f"Someone deletes the PVC of {name}.", state.changed([server], pvc_deleted=True)
    if server.answers:
        yield f"The operator cannot reach {name}. It still serves.", state.changed([server], unreachable=True)
        yield f"{name} is cut off from the network.", after_partition(state, server)


def after_partition(state: Group, server: Server) -> Group:
    """fence.sh pauses a primary whose replica falls silent, until a run has dealt with that replica."""
    links = [each for each in state.servers if each.in_sync and server.name in (each.name, each.follows)]
    primaries = [each for each in state.servers if any(link.follows == each.name for link in links)]
    return state.changed(primaries, paused=True).changed([server], cut_off=True)


def recoveries(state: Group) -> Changes[Group]:
    servers = state.servers
    if stopping := [each for each in servers if each.terminating and not (each.cut_off or each.host_lost)]:
        yield f"Kubernetes stops {names(stopping)}.", state.changed(stopping, pod=None)
    if starting := [each for each in servers if each.can_run and not each.runs]:
        yield f"Kubernetes starts {names(starting)}.", state.changed(starting, runs=True)
    if away := [each for each in servers if each.runs and not each.answers]:
        yield f"The network reaches {names(away)} again.", state.changed(away, cut_off=False, unreachable=False)
    yield from _syncs(state)
    primary = state.serving
    if primary and primary.takes_writes:
        left_out = [each for each in servers if each is not primary and not _is_fed_by(each, primary)]
        if not primary.offset or any(each.offset == primary.offset for each in left_out):
            after = _after_write(state, primary).changed([primary], served_alone=primary.just_ready)
            yield f"Clients write to {primary.name}.", after
    if (resuming := state.named(state.may_resume)) and _can_resume(state, resuming):
        yield f"{resuming.name} resumes as a primary by itself.", after_promotion(state, resuming)
    if len(servers) > 1 and all(each.is_ready and not each.terminating for each in servers):
        for server in (each for each in servers if each.cordoned):
            yield f"The drain evicts {server.name}.", state.changed([server], terminating=True)
    if state.template == BAD:
        yield "Someone puts the last good pod template back.", replace(state, template=state.last_good_template)


def _syncs(state: Group) -> Changes[Group]:
    """The primary's offset moves on at once, if only by its pings."""
    for primary in state.servers:
        if behind := [each for each in state.servers if not each.in_sync and state.source_of(each) is primary]:
            copied = ("offset", "lacks_last_writes", "history", "former_history")
            after = state.changed(behind, **{name: getattr(primary, name) for name in copied})
            after = after.changed(behind, in_sync=True, has_synced=True, gives_copies=True, crashed=False)
            after = after.changed([primary, *behind], just_ready=False, served_alone=False)
            others = (each for each in after.servers if each.runs and each.name != primary.name)
            is_whole = all(_is_fed_by(each, primary) for each in others)
            if primary is state.serving and (is_whole or not primary.paused):
                after = _after_write(after.changed([primary], paused=False), primary)
            yield f"{names(behind)} catch{'es' * (len(behind) == 1)} up with {primary.name}.", after


def _is_fed_by(server: Server, primary: Server) -> bool:
    return server.in_sync and server.follows == primary.name


def _after_write(state: Group, primary: Server) -> Group:
    offset = 1 + max(state.record.offset if state.record else 0, *(each.offset for each in state.servers))
    written = [primary, *(each for each in state.servers if _is_fed_by(each, primary))]
    return state.changed(state.servers, lacks_last_writes=False).changed(written, offset=offset, crashed=False)


def _can_resume(state: Group, server: Server) -> bool:
    """As resume.sh decides."""
    if not (server.is_connected and server.offset) or server.is_primary or server.follows:
        return False
    peers = (each for each in state.servers if each is not server)
    return all(
        peer.is_connected and not (peer.is_primary or peer.in_sync or (peer.follows and server.crashed))
        for peer in peers
    )
