"""A model of a Redis Cluster: its StatefulSets, and each pod's volume, node, role, slots and copy of the data.

All nodes that have met see the cluster alike. Slots are bit masks, as in the collection's topology.py.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import CannotModel, Changes, Effect, Model
from rolecall_tools.model_check.outside import PartlyKnown

BAD = 0  # the pod template on which no pod starts. The others are numbered from 1
SLOTS = 16384
Ranges = tuple[tuple[int, int], ...]
Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class Node:
    """A pod with its volume, and the Redis node on that volume. It is kept while either exists."""

    shard: int
    ordinal: int
    pod: int | None  # its template
    pvc_deleted: bool = False  # the volume then lasts as long as the pod
    runs: bool = False
    host_lost: bool = False
    unreachable: bool = False  # for the operator only
    met: bool = False
    master: str | None = None  # the ID of the node that it replicates from
    slots: Ranges = ()
    has_data: bool = False  # of its own slots, or of its master's
    in_sync: bool = False

    @property
    def name(self) -> str:
        """The pod's name, which is also the node's ID here."""
        return f"demo-shard-{self.shard}-{self.ordinal}"

    @property
    def can_run(self) -> bool:
        return self.pod not in (None, BAD) and not self.host_lost

    @property
    def can_return(self) -> bool:
        """Whether it runs, or can be made to run, on its volume."""
        return self.can_run or not (self.host_lost or self.pvc_deleted)


@dataclass(frozen=True)
class Ghost:
    """A node whose volume is gone, and that the others still list."""

    name: str
    master: str | None
    slots: Ranges


@dataclass(frozen=True)
class Cluster:
    shards: int
    replicas: int
    statefulsets: tuple[tuple[int, int], ...]  # each shard's number, and its number of pods
    nodes: tuple[Node, ...]
    ghosts: tuple[Ghost, ...] = ()
    template: int = 1
    applied_template: int = 1
    last_good_template: int = 1
    has_open_slot: bool = False
    loss_is_accepted: bool = False
    window_is_open: bool = True
    may_change: bool = True

    def named(self, name: str | None) -> Node | None:
        return next((node for node in self.nodes if node.name == name), None)

    @property
    def owners(self) -> list[Node | Ghost]:
        listed: tuple[Node | Ghost, ...] = (*self.nodes, *self.ghosts)
        return [each for each in listed if each.slots]

    @property
    def has_majority(self) -> bool:
        return 2 * sum(bool(node.runs and node.slots) for node in self.nodes) > len(self.owners)

    @property
    def kept_slots(self) -> int:
        """The slots whose data is on some volume."""
        copies = {node.master or node.name for node in self.nodes if node.has_data and node.can_return}
        return _bits(span for owner in self.owners if owner.name in copies for span in owner.slots)

    def changed(self, nodes: Iterable[Node], **changes: Any) -> "Cluster":
        """Returns the cluster with these nodes changed, after what Kubernetes and Redis then do at once."""
        names = {node.name for node in nodes}
        return _settled(replace(self, nodes=tuple(replace(n, **changes) if n.name in names else n for n in self.nodes)))


def _settled(cluster: Cluster) -> Cluster:
    wanted = {(shard, ordinal) for shard, pods in cluster.statefulsets for ordinal in range(pods)}
    nodes, ghosts = {}, list(cluster.ghosts)
    renamed: dict[str | None, str] = {}
    for node in cluster.nodes:
        place = node.shard, node.ordinal
        if node.pod is not None and place in wanted:
            nodes[place] = node
        elif not node.pvc_deleted:
            nodes[place] = replace(node, pod=cluster.applied_template if place in wanted else None, runs=False)
        elif node.met:
            name = f"former-{node.name}"
            while any(ghost.name == name for ghost in ghosts):
                name += "+"
            renamed[node.name] = name
            ghosts.append(Ghost(name, node.master, node.slots))
    nodes |= {place: Node(*place, cluster.applied_template) for place in wanted - nodes.keys()}
    running = {node.name for node in nodes.values() if node.runs and node.can_run}

    def settled(node: Node) -> Node:
        runs, master = node.name in running, renamed.get(node.master, node.master)
        now = runs, master, runs and node.unreachable, runs and node.in_sync and master in running
        if now == (node.runs, node.master, node.unreachable, node.in_sync):
            return node
        return replace(node, runs=runs, master=master, unreachable=now[2], in_sync=now[3])

    ghosts = [replace(ghost, master=renamed.get(ghost.master, ghost.master)) for ghost in ghosts]
    in_order = tuple(settled(nodes[place]) for place in sorted(nodes))
    return replace(cluster, nodes=in_order, ghosts=tuple(sorted(ghosts, key=lambda ghost: ghost.name)))


class RedisModel(Model[Cluster]):
    role, kind, view = "redis_cluster", "RedisCluster", "redis"
    safety = "No step takes down a shard that has a replica, loses data unasked, or moves slots to an outdated pod."
    bounds = (
        "The cluster starts with one replica a shard, at rest or as a rollout, a scale-out or a scale-in begins. An "
        "edit sets 3 or 4 shards or 0 to 2 replicas, or changes the pod template, perhaps to one that cannot start. A "
        "pod of the last shard may stop for a while, be unreachable for the operator, or lose its node or PVC, and a "
        "slot may be left open. With no edit or fault, it also starts with a lost shard, with and without consent, and "
        "with a scale-in while a rollout waits. Creation, deletion, restores, users, settings, foreign nodes, hooks "
        "and invalid specs are not in the model."
    )
    facts: ClassVar[dict[str, Any]] = {"store_record": PartlyKnown({"formed": True})}
    observers = ("plugins/modules/redis_node_info.py",)
    depth = 1
    faulty_shards = slice(-1, None)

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

        yield text(3), _healthy(3)
        yield (
            text(3, " The pod template has just been changed."),
            replace(_healthy(3), template=2, last_good_template=2),
        )
        yield text(3, " spec.shards has just been set to 4."), replace(_healthy(3), shards=4)
        yield text(4, " spec.shards has just been set to 3."), replace(_healthy(4), shards=3)
        yield (
            text(4, " spec.shards has just been set to 3, and a new pod template waits for the maintenance window."),
            replace(_healthy(4), shards=3, template=2, last_good_template=2, window_is_open=False, may_change=False),
        )
        lost = replace(_healthy(3), may_change=False).changed(_healthy(3).nodes[-2:], pod=None, pvc_deleted=True)
        loss = "The cluster has 3 shards, and both pods of shard 2 have lost their volumes."
        yield f"{loss} No person has accepted the loss.", lost
        yield f"{loss} A person has accepted the loss.", replace(lost, loss_is_accepted=True)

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
            yield f"{_names(starting)} start{'s' * (len(starting) == 1)}.", state.changed(starting, runs=True)
        if behind := [node for node in running.values() if node.master in running and not node.in_sync]:
            after = state
            for has_data in (True, False):
                alike = [node for node in behind if running[str(node.master)].has_data == has_data]
                after = after.changed(alike, in_sync=True, has_data=has_data) if alike else after
            yield f"{_names(behind)} catch{'es' * (len(behind) == 1)} up.", after
        failed = {owner.name for owner in state.owners} - running.keys() if state.has_majority else ()
        if elected := next((node for node in running.values() if node.master in failed and node.has_data), None):
            yield f"Redis promotes {elected.name}, because its master is down.", _promoted(state, elected)
        if unreachable := [node for node in state.nodes if node.unreachable]:
            yield f"The operator reaches {_names(unreachable)} again.", state.changed(unreachable, unreachable=False)
        if not state.window_is_open:
            yield "The maintenance window opens.", replace(state, window_is_open=True)
        if state.template == BAD:
            yield "Someone puts the last good pod template back.", replace(state, template=state.last_good_template)

    def spec(self, state: Cluster) -> dict[str, Any]:
        return {"shards": state.shards, "replicasPerShard": state.replicas}

    def observe(self, state: Cluster) -> dict[str, Any]:
        return {"redis": self._cached_view(state)}

    def _view_of(self, state: Cluster) -> Any:
        view = functools.partial(self._view, _observed_nodes(state), True, may_restart=state.window_is_open)
        return view(consent=view()["loss_id"] if state.loss_is_accepted else "")

    def files(self) -> Mapping[str, Callable[[Cluster, Callable[[str], Any]], Effect[Cluster]]]:
        return {"roles/redis_cluster/tasks/workloads.yml": self._provide_workloads}

    def _provide_workloads(self, state: Cluster, _variable: Callable[[str], Any]) -> Effect[Cluster]:
        pvcs = [{"metadata": _metadata(f"data-{node.name}", node.shard, node.pvc_deleted)} for node in state.nodes]
        live = [_statefulset(*each) for each in state.statefulsets]
        layout = self._layout(live, pvcs, self.spec(state) | {"storage": {"size": "1Gi"}})
        statefulsets = tuple((each["shard"], each["pods"]) for each in layout)
        after = replace(state, statefulsets=statefulsets, applied_template=state.template)
        after = _settled(after) if statefulsets != state.statefulsets else after
        had_pods = {node.name for node in state.nodes if node.pod is not None}
        new = [node for node in after.nodes if node.pod is not None and node.name not in had_pods]
        manifests = {"__redis_cluster_statefulsets": [_statefulset(*each) for each in statefulsets]}
        return Effect(after, f"creates {_names(new)}" if new else "", result=manifests)

    def modules(self) -> Mapping[str, Callable[[Cluster, Arguments], Effect[Cluster]]]:
        return {
            "redis_meet": _meet,
            "redis_replicate": _replicate,
            "redis_failover": _fail_over,
            "redis_forget": _forget,
            "redis_claim_slots": self._claim,
            "redis_plan_moves": self._plan_moves,
            "redis_move_slots": self._move_slots,
            "redis_repair_slots": _repair_slots,
            "redis_restart_pod": _restart_pod,
            "redis_delete_volumes": _delete_volumes,
            "evict_pod": lambda state, arguments: self.delete(state, "Pod", arguments["name"]),
            **dict.fromkeys(("redis_acl", "redis_config", "redis_copy_definitions"), lambda state, _: Effect(state)),
        }

    def _plan_moves(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        masters = [each | {"slots": _named(state, each["pod"]).slots} for each in arguments["nodes"]]
        moves = self._even_moves(masters) if not all(each["leaving"] for each in masters) else []
        return Effect(state, result={"moves": moves, "refusal": None, "changed": False})

    def _move_slots(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        """A batch is half of the moves, or the last two, so that a reshard has a middle."""
        moves = arguments["moves"]
        after, count = state, 0
        for move in moves[: max(len(moves) // 2, 2)]:
            source, target, moved = _named(after, move["source"]), _named(after, move["target"]), _bits(move["slots"])
            if source.runs and target.runs and source.met and target.met and not target.master:
                if target.pod != state.template:
                    harm = f"{target.name} is outdated, and an older server cannot load the keys of a newer one."
                    return Effect(after, f"moves slots to {target.name}", harm)
                after = self._with_slots(after, source, _bits(source.slots) & ~moved)
                after = self._with_slots(after, target, _bits(target.slots) | moved)
                count += moved.bit_count()
        result = {"moved": count, "method": "atomic", "refusal": None}
        return replace(_judged(state, after, f"moves {count} slots" if count else ""), result=result)

    def _with_slots(self, state: Cluster, master: Node, bits: int) -> Cluster:
        state = state.changed([master], slots=tuple(map(tuple, self._to_ranges(bits))), has_data=bool(bits))
        followers = [node for node in state.nodes if node.master == master.name]
        return state.changed([node for node in followers if node.in_sync or not bits], has_data=bool(bits))

    def _claim(self, state: Cluster, arguments: Arguments) -> Effect[Cluster]:
        after = state
        for each in arguments["nodes"] if state.loss_is_accepted else ():
            node, claimed = _named(after, each["pod"]), _bits(each["slots"])
            ghosts = tuple(
                replace(ghost, slots=()) if _bits(ghost.slots) & claimed else ghost for ghost in after.ghosts
            )
            after = self._with_slots(replace(after, ghosts=ghosts), node, _bits(node.slots) | claimed)
        return _emptied(after, [_named(state, each["pod"]) for each in arguments["nodes"]])

    def delete(self, state: Cluster, kind: str, name: str) -> Effect[Cluster]:
        if kind == "StatefulSet":
            return self.scale(state, name, 0)
        if kind == "PersistentVolumeClaim":
            return _delete_volumes(state, {"pods": [name.removeprefix("data-")]})
        return _restart_pod(state, {"pod": name})

    def scale(self, state: Cluster, name: str, replicas: int) -> Effect[Cluster]:
        sizes = ((shard, replicas if name == f"demo-shard-{shard}" else pods) for shard, pods in state.statefulsets)
        after = _settled(replace(state, statefulsets=tuple(each for each in sizes if each[1])))
        text = f"scales {name} to {replicas}" if replicas else f"deletes StatefulSet {name}"
        return _judged(state, after, text) if after != state else Effect(state)

    def unmet(self, state: Cluster) -> str:
        masters = {node.shard: node.name for node in state.nodes if node.slots}
        for node in state.nodes:
            problems = {
                "is not wanted, but still has its pod or PVC": _is_leaving(state, node),
                "is down": not node.runs,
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
        """Data is lost, too few masters are left to elect, or a lost pod may have the keys of an open slot."""
        lost = [node for node in state.nodes if node.host_lost]
        serving = {node.shard for node in state.nodes if node.slots}
        return (
            (state.kept_slots.bit_count() < SLOTS and not state.loss_is_accepted)
            or 2 * sum(bool(node.slots) for node in lost) >= len(state.owners)
            or (state.has_open_slot and any(node.shard not in serving for node in lost))
        )


def _healthy(shards: int) -> Cluster:
    nodes = []
    for shard in range(shards):
        share = (SLOTS * shard // shards, SLOTS * (shard + 1) // shards - 1)
        master = Node(shard, 0, 1, runs=True, met=True, slots=(share,), has_data=True)
        nodes += [master, replace(master, ordinal=1, slots=(), master=master.name, in_sync=True)]
    return Cluster(shards, 1, tuple((shard, 2) for shard in range(shards)), tuple(nodes))


def _observed_nodes(state: Cluster) -> list[dict[str, Any]]:
    """Returns what the module redis_node_info would."""
    listed: list[Node | Ghost] = [*(node for node in state.nodes if node.met), *state.ghosts]
    view = [_entry(each) for each in listed]
    is_ok = all(isinstance(owner, Node) and owner.runs for owner in state.owners)
    opened = next((node for node in state.nodes if node.slots), None) if state.has_open_slot else None

    def observed(node: Node) -> dict[str, Any]:
        is_bad, reachable = node.pod == BAD, node.runs and not node.unreachable
        member = _NOTHING_UNUSUAL | {
            **dict.fromkeys(("host", "zone"), f"node-{node.shard}-{node.ordinal}"),
            "pod": node.name,
            "uid": f"uid-{node.name}",
            "shard": node.shard,
            "ip": _ip(node) if node.runs else None,
            "ready": node.runs and node.met and (node.in_sync or not node.master),
            "has_been_ready": not is_bad,
            "waiting": None if node.runs else "cannot start" if is_bad else "is starting",
            "failing": is_bad,
            "lost": node.host_lost,
            "volume": "deleted" if node.pvc_deleted else "bound",
            "template": node.pod,
            "outdated": node.pod != state.template,
            "leaving": _is_leaving(state, node),
            "reachable": reachable,
            "error": None if reachable else f"{node.name}: no answer",
        }
        answer = {
            "id": node.name,
            "role": "replica" if node.master else "master",
            "master_id": node.master,
            "slots": [list(span) for span in node.slots],
            "open_slots": [node.slots[0][0]] if node is opened else [],
            **dict.fromkeys(("has_keys", "has_synced"), node.has_data),
            "link_up": node.in_sync,
            "offset": int(node.has_data),
            "state": "ok" if is_ok and node.met else "fail",
            "view": view if node.met else [_entry(node)],
        }
        return member | _USUAL_ANSWER | answer if reachable else member

    return [observed(node) for node in state.nodes if node.pod is not None]


_NOTHING_UNUSUAL: dict[str, Any] = {
    **dict.fromkeys(("busy", "damage", "bad_setting", "stuck", "sidecar")),
    **dict.fromkeys(("login_refused", "older_config", "gone", "terminating", "data_too_new", "restarting"), False),
    **dict.fromkeys(("awaits_address", "blocked_by_spread"), False),
    "scheduled": True,
    "wanted_settings": {},
}
_USUAL_ANSWER = {"loading": False, "syncing": False, "engine": "redis", "version": "8.0.0", "capacity": 0}
_USUAL_ANSWER |= {"settings": {}, "acl_revision": "", "gives_copies": True}


def _entry(listed: Node | Ghost) -> dict[str, Any]:
    """Returns its line of CLUSTER NODES."""
    runs = isinstance(listed, Node) and listed.runs
    return {
        "id": listed.name,
        "ip": _ip(listed) if isinstance(listed, Node) else "",
        "flags": () if runs else ("fail",),
        "master_id": listed.master,
        "slots": [list(span) for span in listed.slots],
        "epoch": 1,
        "connected": runs,
        "answering": runs,
    }


def _ip(node: Node) -> str:
    return f"10.0.{node.shard}.{node.ordinal}"


def _metadata(name: str, shard: int, is_deleted: bool = False) -> dict[str, Any]:
    return {"name": name, "labels": {"rolecall.dev/shard": str(shard)}} | (
        {"deletionTimestamp": ""} if is_deleted else {}
    )


def _statefulset(shard: int, pods: int) -> dict[str, Any]:
    spec = {"replicas": pods, "volumeClaimTemplates": [{"spec": {"resources": {"requests": {"storage": "1Gi"}}}}]}
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": _metadata(f"demo-shard-{shard}", shard),
        "spec": spec,
    }


def _is_leaving(state: Cluster, node: Node) -> bool:
    return node.shard >= state.shards or node.ordinal > state.replicas


def _bits(ranges: Iterable[Any]) -> int:
    return sum((1 << (last + 1)) - (1 << first) for first, last in ranges)


def _names(nodes: Iterable[Node]) -> str:
    *others, last = (node.name for node in nodes)
    return f"{', '.join(others)} and {last}" if others else last


def _named(state: Cluster, name: str) -> Node:
    if not (node := state.named(name)):
        raise CannotModel(f"there is no pod {name}. Take the name from a list in `redis`")
    return node


def _answering(state: Cluster, arguments: Arguments) -> list[tuple[Node, Arguments]]:
    """Returns the task's nodes that the module can reach, each with its entry in the arguments."""
    found = ((state.named(each["pod"]), each) for each in arguments["nodes"])
    return [(node, each) for node, each in found if node and node.runs and not node.unreachable]


def _judged(before: Cluster, after: Cluster, text: str) -> Effect[Cluster]:
    if lost := before.kept_slots & ~after.kept_slots:
        return Effect(after, text, f"The last copy of the data of {lost.bit_count()} slots is lost.")
    served = _bits(span for node in after.nodes if node.runs for span in node.slots)
    for master in (node for node in before.nodes if node.runs and _bits(node.slots) & ~served):
        if any(node.shard == master.shard and node.pod is not None for node in before.nodes if node is not master):
            return Effect(after, text, f"Shard {master.shard} is down, although it has a replica to fail over to.")
    return Effect(after, text)


def _emptied(state: Cluster, nodes: list[Node]) -> Effect[Cluster]:
    text = f"makes {_names(nodes)} serve lost slots empty"
    harm = "" if state.loss_is_accepted else "Slots are served without their data, and no person has accepted that."
    return Effect(state, text, harm)


def _promoted(state: Cluster, replica: Node) -> Cluster:
    """The former master and its other replicas follow the new one."""
    old = next((each for each in state.owners if each.name == replica.master), None) or state.named(replica.master)
    ghosts = tuple(replace(ghost, slots=()) if ghost is old else ghost for ghost in state.ghosts)
    followers = [node for node in state.nodes if node is old or node.master == replica.master]
    state = replace(state, ghosts=ghosts).changed(
        [n for n in followers if n is not replica], master=replica.name, slots=()
    )
    if isinstance(old, Node):
        state = state.changed([old], in_sync=replica.in_sync)
    return state.changed([replica], master=None, slots=old.slots if old else (), in_sync=False)


def _meet(state: Cluster, arguments: Arguments) -> Effect[Cluster]:
    new = [node for node, _ in _answering(state, arguments) if not node.met]
    return Effect(state.changed(new, met=True), f"introduces {_names(new)}") if new else Effect(state)


def _replicate(state: Cluster, arguments: Arguments) -> Effect[Cluster]:
    after, attached = state, []
    for node, entry in _answering(state, arguments):
        master = after.named(entry["master_id"])
        # Redis takes only a master that the node knows, and only on a node without slots.
        if master and node.met and master.met and not (node.slots or master.master or master.name == node.name):
            after = after.changed([node], master=master.name, has_data=False, in_sync=False)
            attached.append(node)
    text = f"attaches {_names(attached)} to {'their masters' if attached[1:] else 'its master'}" if attached else ""
    return replace(_judged(state, after, text), result={"attached": [node.name for node in attached]})


def _fail_over(state: Cluster, arguments: Arguments) -> Effect[Cluster]:
    after, promoted = state, []
    for node, entry in _answering(state, arguments):
        can = {"planned": node.in_sync and state.has_majority, "force": state.has_majority, "takeover": True}
        if node.master and can[entry["mode"]]:
            if not node.has_data and any(owner.name == node.master for owner in state.owners):
                return _emptied(_promoted(after, _named(after, node.name)).changed([node], has_data=True), [node])
            after = _promoted(after, _named(after, node.name))
            promoted.append(node)
    text = f"promotes {_names(promoted)}" if promoted else ""
    return replace(_judged(state, after, text), result={"promoted": [node.name for node in promoted]})


def _forget(state: Cluster, arguments: Arguments) -> Effect[Cluster]:
    kept = tuple(ghost for ghost in state.ghosts if ghost.name not in arguments["ids"])
    text = "makes the nodes forget those whose pods are gone" if kept != state.ghosts else ""
    return _judged(state, replace(state, ghosts=kept), text)


def _repair_slots(state: Cluster, _arguments: Arguments) -> Effect[Cluster]:
    return Effect(replace(state, has_open_slot=False), "closes the open slot" * state.has_open_slot)


def _restart_pod(state: Cluster, arguments: Arguments) -> Effect[Cluster]:
    if not (node := state.named(arguments["pod"])):
        return Effect(state)
    wipes = bool(arguments.get("wipe"))
    text = f"deletes the pod and PVC of {node.name}" if wipes else f"restarts {node.name}"
    return _judged(state, state.changed([node], pod=None, pvc_deleted=wipes or node.pvc_deleted), text)


def _delete_volumes(state: Cluster, arguments: Arguments) -> Effect[Cluster]:
    nodes = [node for node in state.nodes if node.name in arguments["pods"] and not node.pvc_deleted]
    if not nodes:
        return Effect(state)
    text = f"deletes the PVC{'s' * (len(nodes) > 1)} of {_names(nodes)}"
    return _judged(state, state.changed(nodes, pvc_deleted=True), text)


MODEL = RedisModel
