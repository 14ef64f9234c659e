"""The effect of each module on a modelled MySQLCluster, and whether that effect is safe.

The modules keep their real guards, because the steps leave it to them to wait for replicas.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import Effect
from rolecall_tools.model_check.stores.mysql import observation, traffic
from rolecall_tools.model_check.stores.mysql.cluster import NONE, Cluster, Server
from rolecall_tools.model_check.stores.mysql.events import names
from rolecall_tools.model_check.stores.mysql.observation import Node

Arguments = Mapping[str, Any]


class Modules:
    """Each public method is the module of that name, without its prefix mysql_."""

    def __init__(self, content: Content) -> None:
        self._group, self._election, self._guards, self._survey = (
            content.plugin(f"module_utils.mysql.{name}") for name in ("group", "election", "guards", "survey")
        )

    def _ask(self, state: Cluster, pod: str, only: Collection[str | None] | None = None) -> tuple[Any, Node]:
        group = self._group.Group(observation.surveyed(state, only), observation.store_record(state))
        return group, self._survey.named(group, pod)

    def stop_receiving(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        servers, failed = _reached(state, arguments["nodes"])
        servers = [each for each in servers if each.receiving]
        for server in servers:
            state = state.with_server(_without_receiver(server))
        return Effect(state, f"stops the receiver of {names(servers)}" * bool(servers), failed=failed)

    def promote(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        pod, acks, old = arguments["pod"], arguments["acks"], state.term and state.term.pod
        group, node = self._ask(state, pod, {pod, *(each.name for each in state.servers if each.name != old)})
        if refusal := self._guards.refuse_promotion(group, node, arguments.get("accept_loss", False)):
            return _deferred(state, refusal.why)
        if not (node["read_only"] or node["acks"]):
            after = state.changed([_server(state, node)], writable=False, has_clients=False)
            return replace(_deferred(after, "it was writable"), text=f"makes {pod} read-only")
        after = state.with_server(_applied(_without_receiver(_server(state, node))))
        followers = self._election.followers_of(group, node)
        return Effect(after, result=self._prepared(group, node, followers, min(acks, group.term.get("acks", acks))))

    def hand_over(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        group, node = self._ask(state, arguments["pod"])
        if refusal := self._guards.refuse_hand_over(group, node):
            return _deferred(state, refusal.why)
        old, new = _server(state, group.primary), _server(state, node)
        if old.waiting or not old.executed <= new.executed:
            return _deferred(state, "a write does not end, or the replica is too far behind")
        after = state.changed([old], writable=False, has_clients=False).with_server(_without_receiver(new))
        followers = [each for each in group.others if each is not node and group.is_replicating(each)]
        result = self._prepared(group, node, [*followers, group.primary], group.term["acks"])
        return Effect(after, f"makes {old.name} read-only", result=result)

    def _prepared(self, group: Any, node: Node, followers: list[Node], acks: int) -> dict[str, Any]:
        term = self._group.new_term(group, node, followers, acks)
        return {"term": term, "followers": [each["pod"] for each in followers]}

    def follow(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        group, primary = self._ask(state, arguments["primary"], [arguments["primary"], *arguments["pods"]])
        nodes = [self._survey.named(group, pod) for pod in arguments["pods"]]
        nodes = [node for node in nodes if not self._guards.refuse_following(group, node, arguments["primary"])]
        servers = [_server(state, node) for node in nodes if not group.is_attached(node)]
        for server in servers:
            relay_log = NONE if server.received <= server.executed else server.received
            link = {"source": _server(state, primary).address, "receiving": True, "applying": True}
            state = state.changed([server], **link, acks=0, received=relay_log)
        return Effect(state, f"makes {names(servers)} follow {primary['pod']}" * bool(servers))

    def open(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        pod, acks = arguments["pod"], arguments["acks"]
        group, node = self._ask(state, pod, [pod, *arguments["replicas"]])
        if group.is_writable and node is group.primary:
            return Effect(state, result={"changed": False})
        if refusal := self._guards.refuse_opening(group, pod, acks):
            return _deferred(state, refusal.why)
        server = _without_source(_applied(_server(state, node)))._replace(writable=True, acks=acks)
        harm = f"{pod} takes writes, although it lacks an acknowledged commit." * bool(state.acknowledged - server.held)
        harm = harm or f"{pod} takes writes, and has an errant transaction." * bool(state.errant & server.held)
        return Effect(state.with_server(server), f"makes {pod} writable", harm)

    def require_acks(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        pod, acks = arguments["pod"], arguments["acks"]
        group, node = self._ask(state, pod, [pod])
        if refusal := self._guards.refuse_acks(group, pod, acks):
            return _deferred(state, refusal.why)
        text = f"makes {pod} wait for {acks} of its replicas" * (node["acks"] != acks)
        return Effect(state.changed([_server(state, node)], acks=acks), text)

    def isolate(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        servers, failed = _reached(state, arguments["nodes"])
        after = state.changed([each for each in servers if not each.waiting], writable=False, has_clients=False)
        if arguments.get("stop_replication"):
            after = after.changed(servers, receiving=False, applying=False)
        text = f"isolates {names(servers)}" * (after.servers != state.servers)
        return Effect(after, text, result={"stuck": [each.name for each in servers if each.waiting]}, failed=failed)

    def clone(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        servers, failed = _reached(state, arguments["nodes"])
        donor = observation.server_at(state, arguments["primary"])
        able = [each for each in servers if not (each.held or each.writable) and donor and each.reaches(donor)]
        started = [each for each in able if each.donor is None]
        for server in started:
            state = state.with_server(_without_source(server)._replace(donor=donor and donor.address))
        text = f"starts a clone onto {names(started)}" * bool(started)
        harm = "The clone copies an errant transaction." * bool(started and donor and donor.executed & state.errant)
        return Effect(state, text, harm, failed=failed or able != servers)

    def restart_pod(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        server = state.named(arguments["pod"])
        if not server or server.terminating or str(server.address) != arguments["uid"]:
            return Effect(state, result={"changed": False})
        if refusal := self._guards.refuse_restart(*self._ask(state, server.name)):
            return _deferred(state, refusal.why)
        return delete(state, "Pod", server.name)

    def retire(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        if refusal := self._guards.refuse_retirement(*self._ask(state, arguments["pod"])):
            return _deferred(state, refusal.why)
        if not ((server := state.named(arguments["pod"])) and server.has_statefulset):
            return Effect(state, result={"changed": False})
        volume = "deleted" if server.volume == "deleted" else "kept" if arguments["keep_seconds"] else "expired"
        after = state.changed([server], has_statefulset=False, terminating=True, volume=volume)
        return replace(_judged(state, after, f"retires {server.name}"), result={"keep_until": ""})

    def delete_volumes(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        group, _ = self._ask(state, arguments["primary"], [arguments["primary"]])
        if refusal := self._guards.refuse_deletion_of_old_volumes(group):
            return _deferred(state, refusal.why)
        servers = [each for each in map(state.named, arguments["pods"]) if each and each.volume]
        if any(each.has_statefulset for each in servers):
            return Effect(state, failed=True)
        text = f"deletes the PVC of {names(servers)}" * bool(servers)
        return _judged(state, state.changed(servers, volume="deleted"), text)


def delete(state: Cluster, kind: str, name: str) -> Effect[Cluster]:
    server = state.named(f"{name}-0" if kind == "StatefulSet" else name.removeprefix("data-"))
    if not server or (kind == "Pod" and server.template is None):
        return Effect(state)
    changes: dict[str, Any] = {"terminating": server.template is not None}
    if kind == "PersistentVolumeClaim":
        changes = {"volume": server.volume and "deleted"}
    elif kind == "Pod" and server.node_lost and server.terminating and not server.has_statefulset:  # by force
        changes = {"template": None, "terminating": False, "label": None}
    return _judged(state, state.changed([server], **changes), f"deletes the {kind} {name}")


def label(state: Cluster, server: Server, role: str) -> Effect[Cluster]:
    is_errant = role == "replica" and bool(server.held & state.errant)
    harm = f"{server.name} serves reads, although it has an errant transaction." * is_errant
    return Effect(state.changed([server], label=role), harm=harm)


def _judged(before: Cluster, after: Cluster, text: str) -> Effect[Cluster]:
    def kept(state: Cluster, *volumes: str) -> Any:
        """A deleted PVC lasts as long as its pod."""
        readable = (each for each in state.servers if not (each.damaged or each.node_lost))
        held = (
            each.held
            for each in readable
            if each.volume in volumes and (each.volume == "bound" or not each.terminating)
        )
        return state.acknowledged & NONE.union(*held)

    if any(kept(before, *volumes) - kept(after, *volumes) for volumes in (["bound"], ["bound", "deleted"])):
        return Effect(after, text, "The last copy of an acknowledged commit is given up.")
    old, new = before.primary, after.primary
    is_stopped = old and new and old.has_clients and new.terminating and not old.terminating
    if old and is_stopped and any(each.is_ready for each in before.replicas_of(old)):
        return Effect(after, text, f"The primary {old.name} is stopped, although it has a replica to take over.")
    return Effect(after, text)


def _reached(state: Cluster, nodes: Iterable[Node]) -> tuple[list[Server], bool]:
    """Returns the servers that answer with the expected UUID, and whether any does not."""
    wanted = list(nodes)
    found = [node for node in wanted if observation.answered(state, node | {"id": None})["id"] == node["id"]]
    return [_server(state, node) for node in found], len(found) < len(wanted)


def _server(state: Cluster, node: Node) -> Server:
    server = observation.server_at(state, node)
    assert server
    return server


def _without_receiver(server: Server) -> Server:
    return server._replace(receiving=False, applying=server.applying or not server.received <= server.executed)


def _without_source(server: Server) -> Server:
    return server._replace(source=None, receiving=False, applying=False, slow=False, received=NONE)


def _applied(server: Server) -> Server:
    return server._replace(executed=server.executed | server.received)


def _deferred(state: Cluster, why: str) -> Effect[Cluster]:
    return Effect(state, result={"deferred": why, "changed": False})


def with_traffic(effect: Effect[Cluster]) -> Effect[Cluster]:
    after = traffic.after_traffic(effect.state)
    return replace(effect, state=after, harm=effect.harm or after.harm)
