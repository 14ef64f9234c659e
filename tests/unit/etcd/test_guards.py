"""What the etcd modules refuse, and what they must allow."""

import itertools

import pytest

from plugins.module_utils.etcd import guards
from plugins.module_utils.etcd.guards import Seen

UP = {"voter": True, "answers": True, "serves": True, "ready": True}
STATES = {
    "up": UP,
    "down": {"voter": True, "connected": False},
    "silent": {"voter": True, "connected": True},  # only the operator cannot reach it
    "unknown": {"voter": True},
    "deleted": UP | {"keeps_data": False, "pvc_deleted": True},
    "learner": {"answers": True},
    "absent": {},
    "ready": {"ready": True},  # and no leader has answered
    "absent+deleted": {"keeps_data": False, "pvc_deleted": True},
}


def cluster(states):
    """The first member, whose name and ID are "0", is the one to act on."""
    return [Seen(str(index), str(index), **STATES[state]) for index, state in enumerate(states.split())]


@pytest.mark.parametrize(
    ("guard", "allowed", "refused"),
    [
        (
            guards.refuse_restart,
            "up, up learner, up up up, up up up up down, down up up, down silent up, silent up up, learner up, "
            "absent absent absent, absent ready absent, deleted up up",
            "up up, up up down, up up silent, silent up down, unknown up unknown, up up down learner, deleted, "
            "deleted learner, ready ready ready, absent+deleted absent absent",
        ),
        (guards.refuse_defragmentation, "up, up up up, up up up up down", "up up, up up down, up up unknown"),
        (
            guards.refuse_removal,
            "up up, up up up, down up up, down up up up down, down deleted deleted, unknown up up, learner up down up, "
            "deleted up, deleted deleted up",
            "up up down, up up up up down, up up silent, silent up down, unknown up unknown, up deleted",
        ),
        (
            guards.refuse_promotion,
            "learner up, learner up up down",
            "absent up, absent up up up",
        ),
        (guards.refuse_leader_move, "up up down", "down up up, silent up up, learner up"),
    ],
)
def test_verdicts(guard, allowed, refused):
    assert [states for states in allowed.split(", ") if guard(cluster(states), "0")] == []
    assert [states for states in refused.split(", ") if not guard(cluster(states), "0")] == []


@pytest.mark.parametrize("size", range(2, 6))
def test_no_allowed_action_ends_a_quorum_even_if_silent_members_turn_out_either_way(size):
    for states in itertools.product(("up", "down", "silent"), repeat=size):
        members = cluster(" ".join(states))
        for running in itertools.product(*({"up": [1], "down": [0], "silent": [0, 1]}[state] for state in states)):
            if 2 * sum(running) > size:
                assert guards.refuse_restart(members, "0") or 2 * sum(running[1:]) > size, states
                assert guards.refuse_removal(members, "0") or 2 * sum(running[1:]) > size - 1, states


def test_only_a_serving_member_with_others_is_evicted():
    cases = ("up up up", "up", "down up up", "absent absent absent")
    assert [guards.must_evict(cluster(states), "0") for states in cases] == [True, False, False, False]


def test_a_refusal_names_the_members_to_bring_back():
    refusal = guards.refuse_restart(cluster("up down up"), "0")
    assert refusal == ("0 is needed for the quorum while these do not serve: 1", False)


def test_discarding_needs_a_removed_member_of_the_same_cluster():
    def why(name="a-etcd-1-0", metadata=None, **annotations):
        annotations = {f"rolecall.dev/{key.replace('_', '-')}": value for key, value in annotations.items()}
        pvc = {"metadata": {"annotations": annotations} | (metadata or {})}
        refusal = guards.refuse_discard(name, pvc, "a-etcd-0-0", ["a-etcd-0-0", "a-etcd-2-0"], "c1")
        return refusal and refusal.permanent and refusal.why

    assert why(removed="true", cluster_id="c1") is None
    assert why(metadata={"deletionTimestamp": "now"}) is None
    assert guards.refuse_discard("a-etcd-1-0", None, "a-etcd-0-0", [], "c1") is None
    assert "still a member" in why("a-etcd-2-0", removed="true")
    assert "lacks the annotation" in why(cluster_id="c1")
    assert "data of cluster c2" in why(removed="true", cluster_id="c2")
    assert "not a member's pod" in why("b-etcd-1-0", removed="true")
