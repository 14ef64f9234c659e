"""A model of a Redis Cluster: its StatefulSets, and each pod's volume, node, role, slots and copy of the data.

All nodes that have met see the cluster alike. Slots are bit masks, as in the collection's topology.py.
"""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import Changes, Effect, Model
from rolecall_tools.model_check.outside import PartlyKnown
from rolecall_tools.model_check.stores.redis import actions, observation
from rolecall_tools.model_check.stores.redis.cluster import (
    BAD,
    SLOTS,
    Arguments,
    Cluster,
    Node,
    after_settling,
    healthy_cluster,
    is_leaving,
    slot_bits,
)


class RedisModel(Model[Cluster]):
    role, kind, view = "redis_cluster", "RedisCluster", "redis"
    shared_roles = ("redis_server",)
    safety = "No step takes down a shard that has a replica, loses data unasked, or moves slots to an outdated pod."
    bounds = (
        "The cluster starts with one replica a shard, at rest or as a rollout, a scale-out or a scale-in begins. An "
        "edit sets 3 or 4 shards or 0 to 2 replicas, or changes the pod template, perhaps to one that cannot start. A "
        "pod of the last shard may stop for a while, be unreachable for the operator, or lose its node or PVC, and a "
        "slot may be left open. With no edit or fault, it also starts with a lost shard, with and without consent, "
        "with a scale-in while a rollout waits, and as nodes are drained. Creation, deletion, restores, users, "
        "settings, foreign nodes, requested failovers, hooks and invalid specs are not in the model."
    )
    facts: ClassVar[dict[str, Any]] = {
        "store_record": PartlyKnown({"formed": True}),
        "redis_server_volume_name": "data",
        "redis_restore": {"request": None} | dict.fromkeys(("must_switch", "needs_cleanup", "growing"), False),
    }
    observers = ("plugins/modules/redis_node_info.py",)
    depth = 1
    faulty_shards = slice(-1, None)
    has_faults_in_drains = False  # they would multiply the time of a search

    def __init__(self, content: Content) -> None:
        super().__init__(content)
        self._view = content.plugin("filter.redis_view").redis_view
        self._layout = content.plugin("filter.redis_members").redis_layout
        self._even_moves = content.plugin("module_utils.redis.slot_plan").even_moves
        self._to_ranges = content.plugin("module_utils.redis.topology").to_ranges
        self._cached_view = functools.lru_cache(maxsize=4096)(self._view_of)

    def starts(self) -> Changes[Cluster]:
        def text(shards: int, change: str = "") -> str:
            return f"The cluster has {shards} healthy shards, each with pod 0 as master and pod 1 as replica.{change}"

        yield text(3), healthy_cluster(3)
        yield (
            text(3, " The pod template has just been changed."),
            replace(healthy_cluster(3), template=2, last_good_template=2),
        )
        yield text(3, " spec.shards has just been set to 4."), replace(healthy_cluster(3), shards=4)
        yield text(4, " spec.shards has just been set to 3."), replace(healthy_cluster(4), shards=3)
        yield (
            text(4, " spec.shards has just been set to 3, and a new pod template waits for the maintenance window."),
            replace(
                healthy_cluster(4), shards=3, template=2, last_good_template=2, window_is_open=False, may_change=False
            ),
        )
        lost = replace(healthy_cluster(3), may_change=False).changed(
            healthy_cluster(3).nodes[-2:], pod=None, pvc_deleted=True
        )
        loss = "The cluster has 3 shards, and both pods of shard 2 have lost their volumes."
        yield f"{loss} No person has accepted the loss.", lost
        yield f"{loss} A person has accepted the loss.", replace(lost, loss_is_accepted=True)
        drained = replace(healthy_cluster(3), may_change=self.has_faults_in_drains)
        yield (
            text(3, " The nodes of the master of shard 1 and of both pods of shard 2 are being drained."),
            drained.changed([drained.nodes[2], *drained.nodes[4:]], cordoned=True),
        )

    def may_change(self, state: Cluster) -> bool:
        return state.may_change

    def edits(self, state: Cluster) -> Changes[Cluster]:
        yield f"Someone sets spec.shards to {7 - state.shards}.", replace(state, shards=7 - state.shards)
        for replicas in (0, 1, 2):
            if replicas != state.replicas:
                yield f"Someone sets spec.replicasPerShard to {replicas}.", replace(state, replicas=replicas)
        new = state.last_good_template + 1
        yield "Someone changes the pod template.", replace(state, template=new, last_good_template=new)
        if state.template != BAD:
            yield "Someone changes the pod template to one that cannot start.", replace(state, template=BAD)

    def faults(self, state: Cluster) -> Changes[Cluster]:
        shards = [shard for shard, _ in state.statefulsets][self.faulty_shards]
        for node in (node for node in state.nodes if node.shard in shards and node.runs):
            yield f"{node.name} stops for a while.", state.changed([node], runs=False)
            yield f"{node.name} loses its node and its volume.", state.changed([node], host_lost=True)
            if not node.pvc_deleted:
                yield f"Someone deletes the PVC of {node.name}.", state.changed([node], pvc_deleted=True)
            if not node.unreachable:
                yield (
                    f"The operator cannot reach {node.name}. It still serves.",
                    state.changed([node], unreachable=True),
                )
        if not state.has_open_slot:
            yield "An interrupted move leaves a slot open.", replace(state, has_open_slot=True)

    def recoveries(self, state: Cluster) -> Changes[Cluster]:
        running = {node.name: node for node in state.nodes if node.runs}
        if starting := [node for node in state.nodes if node.can_run and not node.runs]:
            yield f"{actions.names(starting)} start{'s' * (len(starting) == 1)}.", state.changed(starting, runs=True)
        if behind := [node for node in running.values() if node.master in running and not node.in_sync]:
            after = state
            for has_data in (True, False):
                alike = [node for node in behind if running[str(node.master)].has_data == has_data]
                after = after.changed(alike, in_sync=True, has_data=has_data) if alike else after
            yield f"{actions.names(behind)} catch{'es' * (len(behind) == 1)} up.", after
        failed = {owner.name for owner in state.owners} - running.keys() if state.has_majority else ()
        if elected := next((node for node in running.values() if node.master in failed and node.has_data), None):
            yield f"Redis promotes {elected.name}, because its master is down.", actions.after_promotion(state, elected)
        if unreachable := [node for node in state.nodes if node.unreachable]:
            yield (
                f"The operator reaches {actions.names(unreachable)} again.",
                state.changed(unreachable, unreachable=False),
            )
        yield from actions.evictions(state)
        if not state.window_is_open:
            yield "The maintenance window opens.", replace(state, window_is_open=True)
        if state.template == BAD:
            yield "Someone puts the last good pod template back.", replace(state, template=state.last_good_template)

    def spec(self, state: Cluster) -> dict[str, Any]:
        return {"shards": state.shards, "replicasPerShard": state.replicas}

    def observe(self, state: Cluster) -> dict[str, Any]:
        return {"redis": self._cached_view(state)}

    def _view_of(self, state: Cluster) -> Any:
        view = functools.partial(self._view, observation.observed_nodes(state), True, may_restart=state.window_is_open)
        return view(consent=view()["loss_id"] if state.loss_is_accepted else "")

    def files(self) -> Mapping[str, Callable[[Cluster, Callable[[str], Any]], Effect[Cluster]]]:
        return {"roles/redis_server/tasks/workloads.yml": self._provide_workloads}

    def _provide_workloads(self, state: Cluster, _variable: Callable[[str], Any]) -> Effect[Cluster]:
        pvcs = [
            {"metadata": observation.metadata(f"data-{node.name}", node.shard, node.pvc_deleted)}
            for node in state.nodes
        ]
        live = [observation.statefulset(*each) for each in state.statefulsets]
        layout = self._layout(live, pvcs, self.spec(state) | {"storage": {"size": "1Gi"}})
        statefulsets = tuple((each["shard"], each["pods"]) for each in layout)
        after = replace(state, statefulsets=statefulsets, applied_template=state.template)
        after = after_settling(after) if statefulsets != state.statefulsets else after
        had_pods = {node.name for node in state.nodes if node.pod is not None}
        new = [node for node in after.nodes if node.pod is not None and node.name not in had_pods]
        manifests = {"redis_server_statefulsets": [observation.statefulset(*each) for each in statefulsets]}
        return Effect(after, f"creates {actions.names(new)}" if new else "", result=manifests)

    def modules(self) -> Mapping[str, Callable[[Cluster, Arguments], Effect[Cluster]]]:
        return {
            "redis_meet": actions.meet,
            "redis_replicate": actions.replicate,
            "redis_failover": actions.fail_over,
            "redis_forget": actions.forget,
            "redis_claim_slots": self._claim,
            "redis_plan_moves": self._plan_moves,
            "redis_move_slots": self._move_slots,
            "redis_repair_slots": actions.repair_slots,
            "redis_restart_pod": actions.restart_pod,
            "redis_delete_volumes": actions.delete_volumes,
            "evict_pod": lambda state, arguments: self.delete(state, "Pod", arguments["name"]),
            **dict.fromkeys(
                ("redis_acl", "redis_config", "redis_copy_definitions", "redis_end_rejoin_delay"),
                lambda state, _: Effect(state),
            ),
        }

    def _plan_moves(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        masters = [each | {"slots": actions.named(state, each["pod"]).slots} for each in arguments["nodes"]]
        moves = self._even_moves(masters) if not all(each["leaving"] for each in masters) else []
        return Effect(state, result={"moves": moves, "refusal": None, "changed": False})

    def _move_slots(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        """A batch is half of the moves, or the last two, so that a reshard has a middle."""
        moves = arguments["moves"]
        after, count = state, 0
        for move in moves[: max(len(moves) // 2, 2)]:
            source, target, moved = (
                actions.named(after, move["source"]),
                actions.named(after, move["target"]),
                slot_bits(move["slots"]),
            )
            if source.runs and target.runs and source.met and target.met and not target.master:
                if target.pod != state.template:
                    harm = f"{target.name} is outdated, and an older server cannot load the keys of a newer one."
                    return Effect(after, f"moves slots to {target.name}", harm)
                after = self._with_slots(after, source, slot_bits(source.slots) & ~moved)
                after = self._with_slots(after, target, slot_bits(target.slots) | moved)
                count += moved.bit_count()
        result = {"moved": count, "method": "atomic", "refusal": None}
        return replace(actions.judged(state, after, f"moves {count} slots" if count else ""), result=result)

    def _with_slots(self, state: Cluster, master: Node, bits: int) -> Cluster:
        state = state.changed([master], slots=tuple(map(tuple, self._to_ranges(bits))), has_data=bool(bits))
        followers = [node for node in state.nodes if node.master == master.name]
        return state.changed([node for node in followers if node.in_sync or not bits], has_data=bool(bits))

    def _claim(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        after = state
        for each in arguments["nodes"] if state.loss_is_accepted else ():
            node, claimed = actions.named(after, each["pod"]), slot_bits(each["slots"])
            ghosts = tuple(
                replace(ghost, slots=()) if slot_bits(ghost.slots) & claimed else ghost for ghost in after.ghosts
            )
            after = self._with_slots(replace(after, ghosts=ghosts), node, slot_bits(node.slots) | claimed)
        return actions.emptied(after, [actions.named(state, each["pod"]) for each in arguments["nodes"]])

    def delete(self, state: Cluster, kind: str, name: str) -> Effect[Cluster]:
        if kind == "StatefulSet":
            return self.scale(state, name, 0)
        if kind == "PersistentVolumeClaim":
            return actions.delete_volumes(state, {"pods": [name.removeprefix("data-")]})
        return actions.restart_pod(state, {"pod": name})

    def scale(self, state: Cluster, name: str, replicas: int) -> Effect[Cluster]:
        sizes = ((shard, replicas if name == f"demo-shard-{shard}" else pods) for shard, pods in state.statefulsets)
        after = after_settling(replace(state, statefulsets=tuple(each for each in sizes if each[1])))
        text = f"scales {name} to {replicas}" if replicas else f"deletes StatefulSet {name}"
        return actions.judged(state, after, text) if after != state else Effect(state)

    def unmet(self, state: Cluster) -> str:
        masters = {node.shard: node.name for node in state.nodes if node.slots}
        for node in state.nodes:
            problems = {
                "is not wanted, but still has its pod or PVC": is_leaving(state, node),
                "is down": not node.runs,
                "is still on a drained node": node.cordoned,
                "has not joined the cluster": not node.met,
                "runs on a deleted PVC": node.pvc_deleted,
                "has an old pod template": node.pod != state.template,
                "is in a shard that has no slots": node.shard not in masters,
                "is no replica of its shard's master": masters.get(node.shard) not in (node.master, node.name),
            }
            if problem := next((text for text, applies in problems.items() if applies), None):
                return f"{node.name} {problem}."
        if len(state.nodes) != state.shards * (state.replicas + 1):
            return "Some of the pods that the spec asks for do not exist."
        if state.ghosts:
            return "The nodes still list a node whose pod is gone."
        return "A slot is still open." if state.has_open_slot else ""

    def needs_person(self, state: Cluster) -> bool:
        """Data is lost, too few masters are left to elect, or a lost pod may have the keys of an open slot.

        A drain needs one for a shard without a replica, and for an evicted pod whose shard has no master left.
        """
        lost = [node for node in state.nodes if node.host_lost or node.evicted]
        drained = [node for node in state.nodes if node.cordoned]
        masters = {node.shard for node in state.nodes if node.slots and node.runs and not node.pvc_deleted}
        serving = {node.shard for node in state.nodes if node.slots}
        return (
            (state.kept_slots.bit_count() < SLOTS and not state.loss_is_accepted)
            or 2 * sum(bool(node.slots) for node in lost) >= len(state.owners)
            or (state.has_open_slot and any(node.shard not in serving for node in lost))
            or any(state.replicas == 0 or (node.evicted and node.shard not in masters) for node in drained)
        )
