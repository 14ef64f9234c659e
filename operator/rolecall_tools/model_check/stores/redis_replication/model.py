"""A model of a Redis: each pod's volume, role and copy of the data, the Service's choice, and the record."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import Changes, Effect, Model
from rolecall_tools.model_check.outside import PartlyKnown
from rolecall_tools.model_check.stores.redis_replication import actions, events, observation
from rolecall_tools.model_check.stores.redis_replication.group import (
    BAD,
    Group,
    Record,
    after_settling,
    healthy_group,
    renumbered,
)

Variables = Callable[[str], Any]


class RedisReplicationModel(Model[Group]):
    role, kind, view = "redis", "Redis", "redis"
    shared_roles = ("redis_server",)
    safety = (
        "No step sends clients to old data or to two primaries, erases the last copy, or stops a primary that has a "
        "replica."
    )
    bounds = (
        "The store starts with 1 to 3 pods at rest, or with 2 as a rollout or a failover begins or a replica is cut "
        "off. An edit sets 1 to 3 instances, asks for a failover, or changes the pod template, perhaps to one that "
        "cannot start. The first or the last pod may crash, be deleted, be cut off, be unreachable for the operator, "
        "or lose its node or PVC. With no edit or fault, it also starts new, with lost data, with and without "
        "consent, as a scale-in removes the primary, and as nodes are drained. Deletion, "
        "imports, restores, passwords, settings, versions, hooks and invalid specs are not in the model."
    )
    parts = ("hand_over.yml", "announce_primary.yml")
    observers = ("plugins/modules/redis_server_info.py", "plugins/module_utils/redis_replication/*.py")
    facts: ClassVar[dict[str, Any]] = {
        "store_health": PartlyKnown({"record": {}}),
        "redis_server_volume_name": "data",
        "redis_restore": {"request": None} | dict.fromkeys(("must_switch", "needs_cleanup", "growing"), False),
    }
    depth = 1
    has_faults_in_every_pod = False  # the pods in the middle add little, and would multiply the time of a search

    def __init__(self, content: Content) -> None:
        super().__init__(content)
        self._view = content.plugin("filter.redis_replication_view").redis_replication_view
        self._layout = content.plugin("filter.redis_replication_members").redis_replication_layout
        self._election = content.plugin("plugin_utils.redis_replication.election")
        self._cached_view = functools.lru_cache(maxsize=4096)(self._view_of)

    def starts(self) -> Changes[Group]:
        def text(pods: int, change: str = "") -> str:
            return f"The store has {pods} healthy pod{'s' * (pods > 1)}, and demo-redis-0 is the primary.{change}"

        for pods in (2, 1, 3):
            yield text(pods), healthy_group(pods)
        pair = healthy_group(2)
        primary, replica = pair.servers
        yield text(2, " The pod template has just been changed."), replace(pair, template=2, last_good_template=2)
        yield text(2, " Someone has just asked for a failover."), replace(pair, failover_to=replica.name)
        yield text(2, f" {replica.name} has just been cut off."), events.after_partition(pair, replica)

        pair = replace(pair, may_change=False)
        yield "The store is new, and has 2 pods.", after_settling(Group(2, 2, may_change=False))
        lost = replace(pair, record=Record(primary.name, (replica.name,), 1, 1))
        lost = lost.changed([primary], pod=None, pvc_deleted=True)
        loss = "The primary demo-redis-0 has lost its volume, and its only replica was behind."
        yield f"{loss} No person has accepted the loss.", lost
        yield f"{loss} A person has accepted the loss.", replace(lost, loss_is_accepted=True)
        swapped = replace(replica, ordinal=0, follows=replica.name), replace(primary, ordinal=1)
        yield (
            f"The store has 2 healthy pods, and {replica.name} is the primary. spec.instances has just been set to 1.",
            replace(pair, instances=1, servers=swapped, selected=replica.name, record=Record(replica.name, (), 1)),
        )
        yield text(2, " The nodes of both pods are being drained."), pair.changed(pair.servers, cordoned=True)

    def may_change(self, state: Group) -> bool:
        return state.may_change

    def edits(self, state: Group) -> Changes[Group]:
        for instances in (1, 2, 3):
            if instances != state.instances:
                after = replace(state, instances=instances, failover_to=None)
                yield f"Someone sets spec.instances to {instances}.", after
        new = state.last_good_template + 1
        yield "Someone changes the pod template.", replace(state, template=new, last_good_template=new)
        if state.template != BAD:
            yield "Someone changes the pod template to one that cannot start.", replace(state, template=BAD)
        if replicas := [each.name for each in state.servers[: state.instances] if each.in_sync]:
            yield f"Someone asks for a failover to {replicas[-1]}.", replace(state, failover_to=replicas[-1])

    def faults(self, state: Group) -> Changes[Group]:
        for server in state.servers:
            if server.runs and (self.has_faults_in_every_pod or server.ordinal in (0, state.pods - 1)):
                yield from ((text, renumbered(after)) for text, after in events.faults(state, server))

    def recoveries(self, state: Group) -> Changes[Group]:
        return ((text, renumbered(after)) for text, after in events.recoveries(state))

    def spec(self, state: Group) -> dict[str, Any]:
        return {"instances": state.instances, "healing": PartlyKnown({"failoverSeconds": 8})}

    def observe(self, state: Group) -> dict[str, Any]:
        return {"redis": self._cached_view(state)}

    def _view_of(self, state: Group) -> Any:
        nodes, record = observation.observed_nodes(state), observation.store_record(state.record)
        consent = self._consent(nodes, record) if state.loss_is_accepted else ""
        spec = {"healing": {"failoverSeconds": 8}}
        return self._view(nodes, record, spec, consent=consent, failover_to=[state.failover_to])

    def _consent(self, nodes: list[dict[str, Any]], record: dict[str, Any]) -> str:
        """Returns the value that the status offers first."""
        group = self._election.Group(nodes, record)
        return next((self._election.loss_id(group, node) for node in self._election.acceptable(group)), "")

    def files(self) -> Mapping[str, Callable[[Group, Variables], Effect[Group]]]:
        return {
            "roles/redis/tasks/read.yml": lambda state, _: Effect(state, result=_record_fact(state)),
            "roles/redis/tasks/select_pod.yml": _select_pod,
            "roles/redis_server/tasks/workloads.yml": self._provide_workloads,
            "roles/store/tasks/remember.yml": _remember,
            "roles/store/tasks/try_to_remember.yml": _remember,
        }

    def _provide_workloads(self, state: Group, _variable: Variables) -> Effect[Group]:
        pvcs = [observation.pvc(server) for server in state.servers]
        spec = {"instances": state.instances, "storage": {"size": "1Gi"}}
        pods = self._layout([observation.statefulset(state.pods)], pvcs, spec)[0]["pods"]
        after = replace(state, pods=pods, applied_template=state.template, may_resume=state.selected)
        after = after_settling(after) if pods != state.pods else after
        new = after.servers[state.pods :]
        manifests = {"redis_server_statefulsets": [observation.statefulset(pods)]}
        return Effect(after, f"creates {actions.names(new)}" if new else "", result=manifests)

    def modules(self) -> Mapping[str, Callable[[Group, actions.Arguments], Effect[Group]]]:
        return {
            "redis_promote": actions.promote,
            "redis_hand_over": actions.hand_over,
            "redis_follow": actions.follow,
            "redis_disconnect": actions.disconnect,
            "redis_acl": actions.update_users,
            "redis_restart_pod": actions.restart_pod,
            "redis_delete_volumes": actions.delete_volumes,
            "evict_pod": lambda state, arguments: self.delete(state, "Pod", arguments["name"]),
            "redis_config": lambda state, _: Effect(state),
        }

    def delete(self, state: Group, kind: str, name: str) -> Effect[Group]:
        if kind == "StatefulSet":
            return self.scale(state, name, 0)
        if kind == "PersistentVolumeClaim":
            return actions.delete_volumes(state, {"pods": [name.removeprefix("data-")]})
        return actions.restart_pod(state, {"pod": name})

    def patch(self, state: Group, kind: str, name: str, definition: Mapping[str, Any]) -> Effect[Group]:
        label = definition.get("metadata", {}).get("labels", {}).get("rolecall.dev/role")
        server = state.named(name) if kind == "Pod" and label else None
        return Effect(state.changed([server], label=label) if server else state)

    def scale(self, state: Group, name: str, replicas: int) -> Effect[Group]:
        return actions.scale(state, replicas) if name == "demo-redis" else Effect(state)

    def unmet(self, state: Group) -> str:
        if not (primary := state.serving):
            return "The Service selects no primary."
        for server in state.servers:
            problems = {
                "is not wanted, but still has its pod or PVC": server.ordinal >= state.instances,
                "is down": not server.runs,
                "is still on a drained node": server.cordoned,
                "runs on a deleted PVC": server.pvc_deleted,
                "has an old pod template": server.pod != state.template,
                "is a second primary": server.is_primary and server is not primary,
                "is no replica of the primary": server is not primary and server.follows != primary.name,
                "is not in sync": not server.is_ready,
                "lacks the label of its role": server.label != ("primary" if server is primary else "replica"),
                "has not taken over as requested": server.name == state.failover_to and server is not primary,
            }
            if problem := next((text for text, applies in problems.items() if applies), None):
                return f"{server.name} {problem}."
        if len(state.servers) != state.instances:
            return "Some of the pods that the spec asks for do not exist."
        return "" if state.record == Record(primary.name, (), primary.history) else "The record is out of date."

    def needs_person(self, state: Group) -> bool:
        """The primary's data is out of reach and no replica is known to have it, or a pod has nowhere to go."""
        if primary := state.serving:
            others = [each for each in state.servers if each is not primary]
            has_no_successor = all(each.host_lost or each.evicted or each.pvc_deleted for each in others)
            is_blocked = any(each.host_lost or each.evicted for each in others)
            return (primary.pvc_deleted and has_no_successor and is_blocked) or (primary.cordoned and not others)
        behind = state.record.behind if state.record else ()
        could_serve = (
            each.runs and each.offset and (each.name == state.selected or each.name not in behind)
            for each in state.servers
        )
        is_lost = bool(state.record) and not (any(could_serve) or state.loss_is_accepted)
        return is_lost or any(each.evicted for each in state.servers)


def _record_fact(state: Group) -> dict[str, Any]:
    return {"store_record": observation.store_record(state.record)}


def _select_pod(state: Group, variable: Variables) -> Effect[Group]:
    return actions.select(state, variable("__redis_successor")["pod"])


def _remember(state: Group, variable: Variables) -> Effect[Group]:
    changes, text = variable("store_changes"), ""
    record = observation.parsed_record(changes["primary"]) if "primary" in changes else state.record
    if record and record != state.record:
        text = f"records {record.pod} as the primary" + f" ({', '.join(record.behind)} behind)" * bool(record.behind)
    after = replace(state, record=record)
    return Effect(after, text, result=_record_fact(after))
