"""A model of a MySQLCluster, whose clients commit between any two tasks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from rolecall_tools.model_check.content import Content
from rolecall_tools.model_check.model import Changes, Effect, Model
from rolecall_tools.model_check.outside import PartlyKnown
from rolecall_tools.model_check.stores.mysql import actions, events, observation
from rolecall_tools.model_check.stores.mysql.cluster import NONE, Cluster, Server
from rolecall_tools.model_check.stores.mysql.traffic import after_traffic, emptied, healthy_cluster

Variables = Callable[[str], Any]
Action = Callable[[Cluster, Any], Effect[Cluster]]

_MODULES = "stop_receiving promote hand_over follow open require_acks isolate clone restart_pod retire delete_volumes"


class MysqlModel(Model[Cluster]):
    role, kind, view = "mysql_cluster", "MySQLCluster", "mysql"
    safety = (
        "No step loses an acknowledged commit or its last copy, lets two servers commit, spreads an errant "
        "transaction, or stops a primary that has a replica."
    )
    bounds = (
        "The cluster starts with 1 or 3 instances at rest. An edit sets 1, 3 or 5 instances, asks for a failover, or "
        "changes the pod template. The primary or the last replica may crash, freeze, be deleted, be cut off, be "
        "unreachable for the operator, or lose its node, its files or its PVC, also during a commit. A replica may "
        "lag, be stopped, be made writable, or be written to. All servers may crash, and two may be cut off together. "
        "With no edit or fault, it also starts new, with lost data, with and without consent, with every PVC deleted, "
        "and with 5 instances as it scales in or loses two. Deletion, drains, imports, restores, passwords, "
        "certificates, settings, versions, hooks and invalid specs are not in the model."
    )
    parts = ("hand_over.yml", "install_primary.yml", "stop_retired.yml")
    observers = ("plugins/modules/mysql_server_info.py",)
    facts: ClassVar[dict[str, Any]] = {
        "store_health": PartlyKnown({"record": {}}),
        "mysql_restore": {"request": None} | dict.fromkeys(("awaited", "needs_cleanup", "growing"), False),
        "__mysql_record_is_unsaved": False,
    }
    depth = 1
    is_thorough = False  # faults in every pod, and recoveries in any order, would multiply the time of a search

    def __init__(self, content: Content) -> None:
        super().__init__(content)
        self._view = content.plugin("filter.mysql_view").mysql_view
        self._layout = content.plugin("filter.mysql_instances").mysql_layout
        self._election = content.plugin("module_utils.mysql.election")
        self._diagnosis = content.plugin("plugin_utils.mysql.diagnosis")
        self._gtids = content.plugin("module_utils.mysql.gtids").Gtids
        self._modules = actions.Modules(content)

    def starts(self) -> Changes[Cluster]:
        def text(size: int, change: str = "") -> str:
            return (
                f"The cluster has {size} healthy instance{'s' * (size > 1)}, and demo-mysql-0-0 is the primary.{change}"
            )

        yield text(3), healthy_cluster(3)
        yield text(1), healthy_cluster(1)
        yield "The cluster is new, and has 3 instances.", Cluster(3, may_change=False)
        three, five = (replace(healthy_cluster(size), may_change=False) for size in (3, 5))
        lost = emptied(emptied(three, three.servers[0]), three.servers[1])
        loss = " The volumes of the primary and of a replica have just been emptied."
        yield text(3, f"{loss} No person has accepted the loss."), lost
        yield text(3, f"{loss} A person has accepted the loss."), replace(lost, loss_is_accepted=True)
        yield text(3, " Someone has just deleted every PVC."), three.changed(three.servers, volume="deleted")
        yield text(5, " spec.instances has just been set to 3."), replace(five, instances=3)
        parted = after_traffic(five.changed(five.servers[:2], cut_off=True, hidden=True))
        yield text(5, " It and a replica have just been cut off from all but their clients."), parted

    def may_change(self, state: Cluster) -> bool:
        return state.may_change

    def edits(self, state: Cluster) -> Changes[Cluster]:
        for size in (1, 3, 5):
            if size != state.instances and (self.is_thorough or abs(size - state.instances) == 2):
                yield f"Someone sets spec.instances to {size}.", replace(state, instances=size, failover_to=None)
        yield "Someone changes the pod template.", replace(state, template=state.template + 1)
        if replicas := [each.name for each in state.servers if each.label == "replica"]:
            yield f"Someone asks for a failover to {replicas[-1]}.", replace(state, failover_to=replicas[-1])

    def faults(self, state: Cluster) -> Changes[Cluster]:
        return self.faults_within_run(state.reduced)

    def faults_within_run(self, state: Cluster) -> Changes[Cluster]:
        found = list(events.wide_faults(state))
        for server in state.servers:
            if server.runs and not server.node_lost:
                is_chosen = self.is_thorough or server is state.primary or server is state.servers[-1]
                found += events.faults(state, server) if is_chosen else ()
        return ((text, after_traffic(after)) for text, after in found)

    def recoveries(self, state: Cluster) -> Changes[Cluster]:
        return self.recoveries_within_run(state.reduced)

    def recoveries_within_run(self, state: Cluster) -> Changes[Cluster]:
        """These keep the names that the facts of a run have."""
        kinds = set()
        for kind, text, after in events.recoveries(state):
            if self.is_thorough or kind not in kinds:
                yield text, after_traffic(after)
            kinds.add(kind)
        if not kinds and (kept := [each for each in state.servers if each.volume == "kept"]):
            yield "The kept volumes expire.", state.changed(kept, volume="expired")

    def spec(self, state: Cluster) -> dict[str, Any]:
        return {"instances": state.instances, "healing": PartlyKnown(observation.HEALING)}

    def observe(self, state: Cluster) -> dict[str, Any]:
        return self.observe_within_run(state, self.facts_before_observation(state).__getitem__)

    def facts_before_observation(self, state: Cluster) -> dict[str, Any]:
        return self._record_fact(state) | {
            "__mysql_fenced": False,
            "__mysql_selected": state.selected,
            "__mysql_members": observation.members(state),
            "__mysql_layout": self._layout(observation.objects(state), state.instances, observation.NOW),
        }

    def observe_within_run(self, state: Cluster, variable: Variables) -> dict[str, Any]:
        nodes = [observation.answered(state, member) for member in variable("__mysql_members")]
        record = variable("store_record")
        view = self._view(
            nodes,
            record,
            {"healing": observation.HEALING},
            instances=state.instances,
            selected=variable("__mysql_selected"),
            fenced=variable("__mysql_fenced"),
            consent=self._consent(nodes, record) if state.loss_is_accepted else "",
            failover_to=[state.failover_to],
            kept_volumes=variable("__mysql_layout")["kept_volumes"],
            now=observation.NOW,
        )
        return {"mysql": view}

    def _consent(self, nodes: list[observation.Node], record: dict[str, Any]) -> str:
        """Returns the value that the status offers."""
        group = self._election.Group(nodes, record)
        return next((self._election.loss_id(group, node) for node in self._election.acceptable(group)), "")

    def files(self) -> Mapping[str, Callable[[Cluster, Variables], Effect[Cluster]]]:
        own = "roles/mysql_cluster/tasks"
        return {
            f"{own}/read.yml": self._read,
            f"{own}/workloads.yml": self._provide_workloads,
            f"{own}/members.yml": lambda state, _: Effect(
                state, result={"__mysql_members": observation.members(state)}
            ),
            f"{own}/select_primary.yml": self.as_task(_select_primary),
            "roles/store/tasks/remember.yml": self.as_task(self._remember),
            "roles/store/tasks/try_to_remember.yml": self.as_task(self._remember),
        }

    def as_task(self, action: Action) -> Action:
        return lambda state, given: actions.with_traffic(action(state, given))

    def _read(self, state: Cluster, _variable: Variables) -> Effect[Cluster]:
        state = state.reduced
        return Effect(state, harm=state.harm, result=self.facts_before_observation(state))

    def _provide_workloads(self, state: Cluster, variable: Variables) -> Effect[Cluster]:
        after, new = replace(state, applied_template=state.template), []
        for number in variable("__mysql_layout")["numbers"]:
            after, name = after.with_new_name()
            server = Server(number, name, name, state.template)
            new += [] if state.named(server.name) else [server]
        effect = _select_primary(replace(after, servers=(*after.servers, *new)), variable)
        text = " and ".join(filter(None, [f"creates {events.names(new)}" * bool(new), effect.text]))
        return actions.with_traffic(replace(effect, text=text))

    def _record_fact(self, state: Cluster) -> dict[str, Any]:
        record = observation.store_record(state)
        if primary := record.get("primary"):
            primary["floor"] = str(self._gtids.parse(primary["floor"]))
        return {"store_record": record}

    def _remember(self, state: Cluster, variable: Variables) -> Effect[Cluster]:
        changes, text = variable("store_changes"), ""
        term = observation.parsed_term(changes["primary"]) if "primary" in changes else state.term
        after = replace(state, term=term, formed=state.formed or any(each.writable for each in state.servers))
        if term and term != state.term:
            voters = " and ".join(sorted(pod for _, pod in term.voters)) or "none"
            text = f"records the primary {term.pod} (acks: {term.acks}, voters: {voters})"
        if state.loss_is_accepted and after.primary and after.primary is not state.primary:
            held = after.primary.held
            after = replace(after, loss_is_accepted=False, acknowledged=state.acknowledged & held)
            after = replace(after, errant=state.errant - held)
        return Effect(after, text, result=self._record_fact(after))

    def modules(self) -> Mapping[str, Action]:
        modelled = {f"mysql_{name}": self.as_task(getattr(self._modules, name)) for name in _MODULES.split()}
        return modelled | {"evict_pod": lambda state, arguments: self.delete(state, "Pod", arguments["name"])}

    def delete(self, state: Cluster, kind: str, name: str) -> Effect[Cluster]:
        return actions.with_traffic(actions.delete(state, kind, name))

    def patch(self, state: Cluster, kind: str, name: str, definition: Mapping[str, Any]) -> Effect[Cluster]:
        label = definition.get("metadata", {}).get("labels", {}).get("rolecall.dev/role")
        server = state.named(name) if kind == "Pod" and label else None
        return actions.label(state, server, label) if server else Effect(state)

    def unmet(self, state: Cluster) -> str:
        primary = state.primary
        if not (primary and primary.writable and primary.name == state.selected):
            return "The Service selects no primary that takes writes."
        for server in state.servers:
            is_replica = server is not primary
            problems = {
                "is retired, but still has its pod or PVC": not server.has_statefulset,
                "is down": not server.is_ready,
                "runs on a deleted PVC": server.volume != "bound",
                "has an old pod template": server.template != state.template,
                "is a second primary": is_replica and server.writable,
                "is no replica of the primary": is_replica and state.source_of(server) is not primary,
                "has other transactions than the primary": server.executed != primary.executed,
                "lacks the label of its role": server.label != ("replica" if is_replica else "primary"),
                "has not taken over as requested": server.name == state.failover_to and is_replica,
            }
            if problem := next((text for text, applies in problems.items() if applies), None):
                return f"{server.name} {problem}."
        assert state.term
        if len(state.servers) != state.instances:
            return f"The cluster has {len(state.servers)} instances."
        if not primary.acks == state.term.acks == (state.instances - 1) // 2:
            return "A commit does not wait for a majority, or the record does not say so."
        voters = {(each.uuid, each.name) for each in state.servers if each is not primary}
        return "" if voters == set(state.term.voters) else "The record has the wrong voters."

    def needs_person(self, state: Cluster) -> bool:
        """Faults have left the data in doubt, and the status says that the cluster is stalled."""
        if not _is_in_doubt(state):
            return False
        nodes = [observation.answered(state, member) for member in observation.members(state)]
        group = self._election.Group(nodes, observation.store_record(state))
        findings = self._diagnosis.diagnose(
            group, observation.HEALING["maxLagSeconds"], self._diagnosis.MessageContext()
        )
        return bool((finding := next(findings, None)) and finding.stalled)


def _is_in_doubt(state: Cluster) -> bool:
    if not (term := state.term):
        return not all(each.keeps_data for each in state.servers)
    if state.loss_is_accepted or (state.primary and state.primary.keeps_data):
        return False
    voters = {uuid for uuid, _ in term.voters}
    left = [each for each in state.servers if each.uuid in voters and each.keeps_data]
    everything = term.floor | NONE.union(*(each.held for each in left if each.uuid not in term.strays)) - state.errant
    return len(voters) - len(left) >= term.acks or not any(each.held == everything for each in left)


def _select_primary(state: Cluster, _variable: Variables) -> Effect[Cluster]:
    pod = state.term.pod if state.term else None
    after = replace(state, selected=pod, failover_to=state.failover_to if pod == state.selected else None)
    text = f"points the Service at {pod}" * (pod != state.selected)
    return Effect(after, text, result={"__mysql_selected": pod, "__mysql_fenced": False})
