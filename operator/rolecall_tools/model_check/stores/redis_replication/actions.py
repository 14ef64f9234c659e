"""The effect of each task on a modelled Redis, and whether that effect is safe."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from rolecall_tools.model_check.model import CannotModel, Effect
from rolecall_tools.model_check.stores.redis_replication import observation
from rolecall_tools.model_check.stores.redis_replication.group import Group, Server, after_settling

Arguments = Mapping[str, Any]


def names(servers: Iterable[Server]) -> str:
    return " and ".join(server.name for server in servers)


def _named(state: Group, name: str) -> Server:
    if not (server := state.named(name)):
        raise CannotModel(f"there is no pod {name}. Take the name from a fact in `redis`")
    return server


def _answering(state: Group, nodes: Iterable[Arguments]) -> list[Server]:
    return [server for each in nodes if (server := state.named(each["pod"])) and server.answers]


def _judged(before: Group, after: Group, text: str) -> Effect[Group]:
    if after.most_data() < before.most_data() or after.most_data(True) < before.most_data(True):
        return Effect(after, text, "The last copy of the latest data is lost.")
    if (primary := before.serving) and not after.serving:
        if (now := after.named(primary.name)) and now.runs:
            return Effect(after, text, f"{primary.name} is a replica, although the Service still selects it.")
        if len(before.servers) > 1:
            return Effect(after, text, f"The primary {primary.name} is down, although it has a replica to take over.")
    return Effect(after, text)


def after_promotion(state: Group, server: Server) -> Group:
    if server.is_primary:
        return state
    history = 1 + max(state.record.history if state.record else 0, *(each.history for each in state.servers))
    role = {
        "is_primary": True,
        "follows": None,
        "in_sync": False,
        "has_synced": False,
        "just_ready": not server.in_sync,
    }
    return state.changed([server], **role, history=history, former_history=server.history)


def promote(state: Group, arguments: Arguments) -> Effect[Group]:
    if not (server := _named(state, arguments["pod"])).answers:
        return Effect(state, result={"deferred": "it does not answer"})
    after = after_promotion(state, server).changed([server], gives_copies=True)
    effect = Effect(after, f"promotes {server.name}", result=observation.position(_named(after, server.name)))
    # The writes of the moment before a crash count only on a replica that is known to be able to take over.
    known = (each for each in state.servers if state.record and each.name not in state.record.behind)
    able = (each for each in known if each.has_synced and each.answers and not each.terminating)
    for other in (each for each in able if server.lacks_last_writes and not (server.is_primary or each.pvc_deleted)):
        if other.offset == server.offset and not (other.lacks_last_writes or state.loss_is_accepted):
            return replace(effect, harm=f"{server.name} lacks the last writes, which {other.name} has.")
    return _used_by_clients(effect) if server.name == state.selected else effect


def hand_over(state: Group, arguments: Arguments) -> Effect[Group]:
    old, new = (_named(state, each["pod"]) for each in (arguments["primary"], arguments["nodes"][0]))
    if not (old.answers and new.answers and new.in_sync and new.follows == old.name):
        return Effect(state, result={"deferred": "the replica is not in sync"})
    effect = promote(state.changed([old], paused=True), {"pod": new.name})
    after = effect.state.changed(_answering(state, arguments["nodes"][1:]), follows=new.name, in_sync=False)
    return replace(effect, state=after, text=f"pauses {old.name}, promotes {new.name}")


def select(state: Group, name: str) -> Effect[Group]:
    if name == state.selected:
        return Effect(state)
    effect = Effect(replace(state, selected=name, failover_to=None), f"points the Service at {name}")
    if not _named(state, name).is_primary:
        return replace(effect, harm=f"Clients use {name}, which is no primary.")
    if (old := state.serving) and old.takes_writes:
        return replace(effect, harm=f"Clients write to both {old.name} and {name}.")
    return _used_by_clients(effect)


def _used_by_clients(effect: Effect[Group]) -> Effect[Group]:
    """Judges the primary that clients reach from now on. What the others have beyond its data is given up."""
    state = effect.state
    new = _named(state, str(state.selected))
    for other in (each for each in state.servers if not (each.pvc_deleted or state.loss_is_accepted)):
        if other.offset > new.offset:
            return replace(effect, harm=f"Clients use {new.name}, which lacks data that {other.name} has.")
    after = state.changed([each for each in state.servers if each.offset > new.offset], offset=new.offset)
    return replace(effect, state=replace(after, loss_is_accepted=False))


def follow(state: Group, arguments: Arguments) -> Effect[Group]:
    primary = _named(state, arguments["primary"]["pod"])
    servers = [each for each in _answering(state, arguments["nodes"]) if primary.name not in (each.name, each.follows)]
    if not servers:
        return Effect(state)
    after = state.changed(servers, is_primary=False, paused=False, follows=primary.name, in_sync=False)
    after = after.changed([primary] if primary is state.serving else [], paused=False)
    return _judged(state, after, f"makes {names(servers)} follow {primary.name}")


def disconnect(state: Group, arguments: Arguments) -> Effect[Group]:
    paused = [each for each in _answering(state, arguments["nodes"]) if each.paused]
    if arguments["who"] != "silent_replicas" or not paused:
        return Effect(state)
    return Effect(state.changed(paused, paused=False), f"lets {names(paused)} serve without its silent replicas")


def update_users(state: Group, arguments: Arguments) -> Effect[Group]:
    allowed = _answering(state, (each for each in arguments["nodes"] if each["more_rules"]))
    text = f"lets {names(allowed)} give copies" if allowed else ""
    return _judged(state, state.changed(allowed, gives_copies=True), text)


def restart_pod(state: Group, arguments: Arguments) -> Effect[Group]:
    if not (server := state.named(arguments["pod"])):
        return Effect(state)
    wipes = bool(arguments.get("wipe"))
    # Only the kubelet ends a deletion that is not forced.
    stays = (server.cut_off or server.host_lost) and not arguments.get("force")
    pod = {"terminating": True} if stays else {"pod": None}
    text = f"deletes the pod and PVC of {server.name}" if wipes else f"restarts {server.name}"
    return _judged(state, state.changed([server], **pod, pvc_deleted=wipes or server.pvc_deleted), text)


def delete_volumes(state: Group, arguments: Arguments) -> Effect[Group]:
    servers = [each for each in state.servers if each.name in arguments["pods"] and not each.pvc_deleted]
    text = f"deletes the PVC{'s' * (len(servers) > 1)} of {names(servers)}" if servers else ""
    return _judged(state, state.changed(servers, pvc_deleted=True), text)


def scale(state: Group, pods: int) -> Effect[Group]:
    text = f"scales the StatefulSet to {pods}" * (pods != state.pods)
    return _judged(state, after_settling(replace(state, pods=pods)), text)
