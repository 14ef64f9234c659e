"""Tests the choice of the next step against a model of members that fail in every way that the role handles."""

import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.plugin_utils.etcd.steps import Goal, next_step, quorum_of

GOOD, BETTER, BAD = "good", "better", "bad"  # pod templates. No pod starts with the last.


@dataclasses.dataclass
class Process:
    index: int
    template: str
    learner: bool = False
    listed: bool = True
    stopped: bool = False  # it will come back
    dead: bool = False  # it will not come back
    unreachable: bool = False  # for the operator only
    pvc_deleted: bool = False

    @property
    def runs(self):
        return self.listed and not (self.stopped or self.dead or self.template == BAD)


class Model:
    def __init__(self, size):
        self.size, self.template, self.leader, self.count = size, GOOD, 0, size
        self.members = [Process(index, GOOD) for index in range(size)]

    @property
    def voters(self):
        return [member for member in self.members if member.listed and not member.learner]

    @property
    def has_quorum(self):
        return sum(voter.runs for voter in self.voters) >= quorum_of(len(self.voters))

    def observe(self):
        running = [voter.index for voter in self.voters if voter.runs]
        if self.has_quorum and self.leader not in running:
            self.leader = running[0]
        led = self.has_quorum and not any(member.unreachable for member in self.members if member.index == self.leader)
        return [
            {
                "name": member.index,
                "index": member.index,
                "listed": led and member.listed,
                "learner": led and member.learner,
                "leader": led and member.index == self.leader,
                "answered": member.runs and not member.unreachable,
                "healthy": self.has_quorum and member.runs and not (member.unreachable or member.learner),
                "ready": self.has_quorum and member.runs and not member.learner,
                "connected": member.runs if led else None,
                "caught_up": member.runs and not member.unreachable,
                # Kubernetes may wrongly report an unreachable member as dead.
                "dead": "it is dead" if member.dead or member.unreachable else None,
                "outdated": member.template != self.template,
                "restartable": not (member.pvc_deleted or member.dead),
                "pvc_deleted": member.pvc_deleted,
                "has_resources": True,
                "bootstrapping": False,
                "alive": member.runs,
                "damaged": False,
                "template_verified": any(other.runs and other.template == member.template for other in self.members),
                **dict.fromkeys(("node", "zone"), member.index % 3),
                **dict.fromkeys(("size", "in_use", "revision", "reclaimed_at"), 0),
            }
            for member in self.members
        ]

    def run(self):
        """Simulates one run of the role, and asserts what must be true of every step."""
        had_quorum, all_ran = self.has_quorum, all(voter.runs for voter in self.voters)
        if not (step := next_step(self.observe(), Goal(self.size))):
            return None
        member = next((each for each in self.members if step.member and each.index == step.member["index"]), None)
        assert had_quorum or step.action == "restart"
        if step.action in ("restart", "remove") and had_quorum and member.runs and not member.learner:
            assert all_ran and (member.index != self.leader or len(self.voters) == 1)
        match step.action:
            case "add":
                assert not any(each.learner and each.listed for each in self.members)
                self.members.append(Process(self.count, self.template, learner=True, stopped=True))
                self.count += 1
            case "promote":
                member.learner = False
            case "remove":
                assert not (member.unreachable and member.runs and not member.learner)
                member.listed = False
            case "discard":
                assert not member.listed
                self.members.remove(member)
            case "restart":
                assert not member.pvc_deleted
                member.template, member.stopped = self.template, True
            case "move_leader":
                assert member.runs and not member.learner
                self.leader = member.index
        assert self.has_quorum or not had_quorum or (step.action == "restart" and len(self.voters) == 1), step
        return step

    def recover(self):
        for member in self.members:
            member.stopped = member.unreachable = False

    def happen(self, event, number):
        member = self.members[number % len(self.members)]
        if event == "size":
            self.size = number % 5 * 2 + 1
        elif event in (GOOD, BETTER, BAD):
            self.template = event
        elif event == "recover":
            self.recover()
        elif event == "run":
            self.run()
        else:
            setattr(member, event, True)


EVENTS = ("size", GOOD, BETTER, BAD, "stopped", "dead", "unreachable", "pvc_deleted", *["recover"] * 4, *["run"] * 12)


@settings(max_examples=600)
@given(
    st.sampled_from([1, 3, 5, 7, 9]),
    st.lists(st.tuples(st.sampled_from(EVENTS), st.integers(0, 9)), min_size=20, max_size=80),
)
def test_no_step_costs_the_quorum_and_the_spec_is_reached_once_failures_stop(size, history):
    model = Model(size)
    for event in history:
        model.happen(*event)
    model.template = BETTER
    # A restart repairs a pod with the bad template, unless its PVC was deleted and would go with the pod.
    unrecoverable = [voter for voter in model.voters if voter.dead or (voter.pvc_deleted and voter.template == BAD)]
    for member in model.members:
        member.dead |= member.pvc_deleted and member.template == BAD
    voters = len(model.voters)
    for _ in range(100):
        model.recover()
        if not model.run():
            break
    if voters - len(unrecoverable) < quorum_of(voters):
        assert len(model.voters) == voters
    else:
        assert len(model.members) == len(model.voters) == model.size
        assert all(voter.runs and voter.template == BETTER and not voter.pvc_deleted for voter in model.voters)


def test_a_member_that_is_down_goes_first_and_then_one_that_shares_its_node():
    model = Model(5)
    model.size, model.members[2].stopped = 3, True
    assert [(step.action, step.member["index"]) for step in iter(model.run, None)] == [
        ("remove", 2),
        ("discard", 2),
        ("remove", 4),
        ("discard", 4),
    ]


@pytest.mark.parametrize(
    ("nospace", "facts", "action", "index"),
    [
        (False, [{}, {}, {}], None, None),
        (False, [{"size": 200}, {"size": 200}, {"size": 200, "in_use": 150}], "defragment", 1),
        (False, [{"size": 200}, {}, {}], "move_leader", 1),
        (False, [{}, {"size": 200}, {"healthy": False}], None, None),
        (True, [{"size": 1000, "revision": 5}] * 3, "reclaim", 1),
        (True, [{"size": 1000, "in_use": 990}] * 3, None, None),
        (True, [{"size": 800}] * 3, "disarm", None),
    ],
)
def test_space_is_reclaimed_from_one_follower_at_a_time(nospace, facts, action, index):
    members = [member | more for member, more in zip(Model(3).observe(), facts, strict=True)]
    step = next_step(members, Goal(3, nospace=nospace, quota=1000, defragment_bytes=100))
    assert (step and step.action, step and step.member and step.member["index"]) == (action, index)
