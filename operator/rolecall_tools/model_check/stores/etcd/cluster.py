"""The state of the modelled etcd cluster: its member list, and each member's StatefulSet, pod and PVC."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rolecall_tools.model_check.model import CannotModel

BAD = 0  # the pod template on which no pod starts. The others are numbered from 1


@dataclass(frozen=True)
class Member:
    index: int = field(compare=False)  # only the order of members matters, so that a cycle of replacements is seen
    statefulset: int | None = 1  # its pod template
    pod: int | None = 1
    pvc: Literal["none", "bound", "deleted"] = "bound"  # a deleted one lasts as long as the pod
    listed: bool = True
    learner: bool = False
    leader: bool = False
    started: bool = True  # it has run at least once
    runs: bool = True
    node_lost: bool = False
    unreachable: bool = False  # for the operator only
    cordoned: bool = False  # its volume is tied to a node that is being drained
    evicted: bool = False  # its pod is Pending for that reason
    marked_removed: bool = False
    space: str = "free"

    @property
    def name(self) -> str:
        return f"demo-etcd-{self.index}-0"

    @property
    def can_run(self) -> bool:
        has_place = not (self.node_lost or self.evicted)
        return self.listed and self.pod not in (None, BAD) and self.pvc != "none" and has_place

    @property
    def can_return(self) -> bool:
        """Whether it runs, or can be made to run, on its data."""
        return self.can_run or (self.pvc == "bound" and not self.node_lost)


@dataclass(frozen=True)
class Cluster:
    members: tuple[Member, ...]
    size: int
    next_index: int = field(compare=False)
    template: int = 1
    last_good_template: int = 1
    out_of_space: bool = False
    corrupt: bool = False  # only a start has the alarm, and no edit or fault follows
    may_change: bool = True

    @property
    def voters(self) -> list[Member]:
        return [member for member in self.members if member.listed and not member.learner]

    @property
    def has_quorum(self) -> bool:
        return 2 * sum(voter.runs for voter in self.voters) > len(self.voters)

    @property
    def can_regain_quorum(self) -> bool:
        return 2 * sum(voter.can_return for voter in self.voters) > len(self.voters)

    def changed(self, member: Member, **changes: Any) -> "Cluster":
        return self.having([replace(each, **changes) if each is member else each for each in self.members])

    def having(self, members: list[Member]) -> "Cluster":
        """Returns the cluster with these members, after what Kubernetes and etcd then do at once."""
        members = [
            _settled(each) for each in members if each.listed or each.statefulset is not None or each.pvc != "none"
        ]
        after = replace(self, members=tuple(members))
        able = [voter for voter in after.voters if voter.runs] if after.has_quorum else []
        leader = max(able, key=lambda voter: voter.leader, default=None)
        led = (each if each.leader == (each is leader) else replace(each, leader=each is leader) for each in members)
        return replace(self, members=tuple(led))


def _settled(member: Member) -> Member:
    if member.pod is None:
        member = replace(member, pod=member.statefulset, pvc="bound" if member.pvc == "bound" else "none", runs=False)
        member = replace(member, evicted=member.cordoned and member.pod is not None)
    if not member.can_run and (member.runs or member.unreachable):
        member = replace(member, runs=False, unreachable=False)
    return member


def may_evict(state: Cluster, member: Member) -> bool:
    """The PodDisruptionBudget counts ready voters, and asks for a quorum of them."""
    others = sum(voter.runs for voter in state.voters if voter is not member)
    return member not in state.voters or 2 * others > len(state.voters)


def find(state: Cluster, name: str) -> Member | None:
    return next((member for member in state.members if member.name == name), None)


def named(state: Cluster, name: str) -> Member:
    if not (member := find(state, name)):
        raise CannotModel(f"there is no member {name}. Take the name or ID from a member in `etcd`")
    return member


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
