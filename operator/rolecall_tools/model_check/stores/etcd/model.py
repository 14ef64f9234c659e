"""A model of an etcd cluster: where it starts, what can happen to it, and what its runbook must reach."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import Changes, Effect, Model
from rolecall_tools.model_check.stores.etcd import actions
from rolecall_tools.model_check.stores.etcd.actions import judged
from rolecall_tools.model_check.stores.etcd.cluster import BAD, Cluster, Member, count, find, may_evict
from rolecall_tools.model_check.stores.etcd.observation import QUOTA, observed_members

_MAINTENANCE = {"defragmentAbove": "100", "defragmentWastePercent": 45}
_WORKLOADS = "__etcd_cluster_workloads"
_REMOVED = "rolecall.dev/removed"


class EtcdModel(Model[Cluster]):
    role, kind, view = "etcd_cluster", "EtcdCluster", "etcd"
    safety = "No step costs the quorum, except the restart of an only member. None changes a member during CORRUPT."
    bounds = (
        "The cluster starts with 1, 3 or 5 members, with the CORRUPT alarm and a change due, or as nodes are drained. "
        "An edit sets spec.size to one of those, or changes the pod "
        "template, perhaps to one that cannot start. A member may stop for a while, be unreachable for the operator, "
        "or lose its node or PVC, and the databases may fill up or fragment. Creation, deletion, restores, version "
        "upgrades, requested failovers, hooks and invalid specs are not in the model."
    )
    parts = ("restart_pod.yml", "move_leader.yml", "defragment_member.yml")
    observers = ("plugins/modules/etcd_member_info.py", "plugins/filter/etcd_members.py")
    sizes: tuple[int, ...] = (3, 1, 5)
    drains: tuple[tuple[int, int], ...] = ((3, 2),)  # how many members there are, and how many on drained nodes
    has_faults_in_drains = False  # they would multiply the time of a search

    def __init__(self, content: Content) -> None:
        super().__init__(content)
        self._view = content.plugin("filter.etcd_view").etcd_view
        self._workloads = content.plugin("filter.etcd_workloads").etcd_workloads

    def starts(self) -> Changes[Cluster]:
        for size in self.sizes:
            cluster = Cluster((), size, size).having([Member(index) for index in range(size)])
            yield f"The cluster has {count(size, 'healthy member')}, and demo-etcd-0-0 leads.", cluster
        corrupt = Cluster((), 3, 3, template=2, last_good_template=2, corrupt=True)
        yield (
            "The cluster has 3 members, and etcd has raised CORRUPT. The pod template has just been changed.",
            corrupt.having([Member(index) for index in range(3)]),
        )
        for size, drained in self.drains:
            yield (
                f"The cluster has {size} members, and the nodes of the first {drained} are being drained.",
                Cluster((), size, size, may_change=self.has_faults_in_drains).having(
                    [Member(index, cordoned=index < drained) for index in range(size)]
                ),
            )

    def edits(self, state: Cluster) -> Changes[Cluster]:
        for size in self.sizes:
            if size != state.size:
                yield f"Someone sets spec.size to {size}.", replace(state, size=size)
        new = state.last_good_template + 1
        yield "Someone changes the pod template.", replace(state, template=new, last_good_template=new)
        if state.template != BAD:
            yield "Someone changes the pod template to one that cannot start.", replace(state, template=BAD)

    def faults(self, state: Cluster) -> Changes[Cluster]:
        for position, member in enumerate(state.members):
            if member in state.members[:position] and member in state.members[position + 1 :]:
                continue  # of members that are alike, the view picks the first or the last
            if member.runs:
                yield f"{member.name} stops for a while.", state.changed(member, runs=False)
            if member.listed and member.pod is not None and not member.node_lost:
                yield f"{member.name} loses its node and its volume.", state.changed(member, node_lost=True)
            if member.listed and member.pvc == "bound" and not member.node_lost:
                yield f"Someone deletes the PVC of {member.name}.", state.changed(member, pvc="deleted")
            if member.runs and not member.unreachable:
                text = f"The operator cannot reach {member.name}, and Kubernetes calls its node lost. It still serves."
                yield text, state.changed(member, unreachable=True)
        if state.has_quorum and not state.out_of_space:
            fragmented, full = ([replace(m, space=space) for m in state.members] for space in ("fragmented", "full"))
            yield "The databases become fragmented.", state.having(fragmented)
            yield "The databases fill up, and etcd raises NOSPACE.", replace(state.having(full), out_of_space=True)

    def recoveries(self, state: Cluster) -> Changes[Cluster]:
        for member in state.members:
            if member.can_run and not member.runs:
                yield f"{member.name} starts.", state.changed(member, runs=True, started=True)
            if member.unreachable:
                yield f"The operator reaches {member.name} again.", state.changed(member, unreachable=False)
            if member.cordoned and member.pod is not None and not member.evicted and may_evict(state, member):
                yield f"The drain evicts {member.name}.", state.changed(member, pod=None)
        if state.template == BAD:
            yield "Someone puts the last good pod template back.", replace(state, template=state.last_good_template)

    def spec(self, state: Cluster) -> dict[str, Any]:
        return {"size": state.size}

    def observe(self, state: Cluster) -> dict[str, Any]:
        members = observed_members(state)
        upgrade = {"trial": False, "suspect": None, "version": "3.6.0", "may_roll": True, "backup": None}
        facts = {
            "spec_valid": True,
            "quota": QUOTA,
            "wanted_size": state.size,
            "next": state.next_index,
            "auth_differs": False,
            "upgrade": upgrade | {"state": {}, "state_changed": False},
            "restore": dict.fromkeys(("requested", "awaited", "grown", "volumes_gone", "needs_cleanup"), False),
        }
        return {"etcd": self._view(members, {"maintenance": _MAINTENANCE}, facts), "__etcd_cluster_members": members}

    def files(self) -> Mapping[str, Callable[[Cluster, Callable[[str], Any]], Effect[Cluster]]]:
        return {
            "roles/etcd_cluster/tasks/workloads.yml": self._provide_workloads,
            "roles/store/tasks/apply.yml": actions.apply,
        }

    def _provide_workloads(self, state: Cluster, variable: Callable[[str], Any]) -> Effect[Cluster]:
        k8s_state = {"cluster_id": "id", "bootstrapped": True}
        wanted = self._workloads(variable("__etcd_cluster_members"), variable("etcd"), k8s_state, "", False)
        created = []
        for workload in wanted["members"]:
            if not (member := find(state, workload["name"])):
                continue
            template = state.template if workload["updated"] else member.statefulset
            template = state.last_good_template if template is None else template
            created += [member.name] * (member.statefulset is None)
            if template != member.statefulset or workload["needs_pvc"]:
                state = state.changed(
                    member, statefulset=template, pvc="bound" if workload["needs_pvc"] else member.pvc
                )
        return Effect(
            state, f"creates the pod of {' and '.join(created)}" if created else "", result={_WORKLOADS: wanted}
        )

    def modules(self) -> Mapping[str, Callable[[Cluster, Mapping[str, Any]], Effect[Cluster]]]:
        return {
            "etcd_add_learner": actions.add_learner,
            "etcd_promote": actions.promote,
            "etcd_remove_member": actions.remove,
            "etcd_discard_member": actions.discard,
            "etcd_restart_member": lambda state, arguments: self.delete(state, "Pod", arguments["name"]),
            "evict_pod": lambda state, arguments: self.delete(state, "Pod", arguments["name"]),
            "etcd_move_leader": actions.move_leader,
            "etcd_compact": actions.compact,
            "etcd_defragment": actions.defragment,
            "etcd_disarm_nospace": actions.disarm,
        }

    def delete(self, state: Cluster, kind: str, name: str) -> Effect[Cluster]:
        pod = {"Pod": name, "StatefulSet": f"{name}-0", "PersistentVolumeClaim": name.removeprefix("data-")}[kind]
        if not (member := find(state, pod)):
            return Effect(state)
        if kind == "PersistentVolumeClaim":
            after = state.changed(member, pvc="none" if member.pvc == "none" else "deleted")
            return judged(state, after, f"deletes the PVC of {pod}")
        if kind == "StatefulSet":
            return judged(state, state.changed(member, statefulset=None, pod=None), f"deletes StatefulSet {name}")
        return judged(state, state.changed(member, pod=None), f"restarts {pod}", may_stop=len(state.voters) == 1)

    def patch(self, state: Cluster, kind: str, name: str, definition: Mapping[str, Any]) -> Effect[Cluster]:
        member = find(state, name.removeprefix("data-")) if kind == "PersistentVolumeClaim" else None
        annotations = definition.get("metadata", {}).get("annotations", {}) if member else {}
        if not member or _REMOVED not in annotations:
            return Effect(state)
        marked = annotations[_REMOVED] is not None
        text = f"{'marks' if marked else 'unmarks'} the PVC of {member.name} as removed"
        return Effect(state.changed(member, marked_removed=marked), text)

    def unmet(self, state: Cluster) -> str:
        for member in state.members:
            problems = {
                "is no longer a member, but still has its StatefulSet or PVC": not member.listed,
                "is down": not member.runs,
                "is still on a drained node": member.cordoned,
                "is still a learner": member.learner,
                "runs on a deleted PVC": member.pvc == "deleted",
                "has an old pod template": member.pod != state.template,
            }
            if problem := next((text for text, applies in problems.items() if applies), None):
                return f"{member.name} {problem}."
        if len(state.members) != state.size:
            return f"The cluster has {count(len(state.members), 'member')}, but spec.size is {state.size}."
        return "etcd refuses writes, because NOSPACE is raised." if state.out_of_space else ""

    def needs_person(self, state: Cluster) -> bool:
        """A drain also needs one if it has cost the quorum, if a PVC is deleted too, or for an only member."""
        drained = [member for member in state.members if member.cordoned]
        is_stuck = not state.has_quorum or state.size == 1 or any(member.pvc == "deleted" for member in state.voters)
        return state.corrupt or not state.can_regain_quorum or bool(drained and is_stuck)

    def may_change(self, state: Cluster) -> bool:
        return state.may_change and not state.corrupt
