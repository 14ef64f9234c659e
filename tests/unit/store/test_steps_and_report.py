"""The rules that every store's steps obey, and how held steps appear in status."""

import pytest

from plugins.filter.store_report import store_report
from plugins.filter.store_steps import begin_step, spec_change, step_hold

FREEZE = {"step": ["remove"], "reason": "Freeze", "message": "Nothing is removed today"}
OPEN = {"allowed": True, "open": True, "reason": "WaitingForTurn", "message": "Waiting.", "requeue_after": "30s"}
CR = {"metadata": {"uid": "u", "generation": 3}}


def step(name, **keys):
    return {"name": name, "reason": name.capitalize(), "message": f"Doing {name}."} | keys


def run(*steps, holds=(), unapplied=()):
    state = {"taken": [], "held": [], "view_used": None}
    for each in steps:
        state = begin_step(each, state | {"result": {}}, step_hold(each, list(holds), list(unapplied)))
    return state


def names(steps):
    return [each["name"] for each in steps]


def report(state=None, holds=(), gate=OPEN, rollout=(), **health):
    health = {
        "ready": False,
        "stalled": False,
        "reason": "StepSkipped",
        "message": "Due.",
        "requeue_after": None,
    } | health
    health |= {
        "conditions": [],
        "status": {},
        "rollout": {key: key in rollout for key in ("waits", "outdated", "restarting")},
    }
    inputs = {"holds": list(holds), "rollout_step": "roll", "rollout_gate": gate, "has_turn": gate["allowed"]}
    return store_report(health, (state or run()) | inputs | {"timers": [86400], "settled": None})


def test_a_first_backup_starts_as_soon_as_the_store_is_ready():
    waiting = run() | {"backup_waits_for_data": True}
    assert [report(waiting, ready=ready)["requeue_after"] for ready in (False, True)] == ["30s", "1s"]
    assert report(ready=True)["requeue_after"] == "86400s"


def test_one_observation_allows_one_change_and_a_held_step_leaves_it_to_the_next():
    assert names(run(step("remove"), step("roll"))["taken"]) == ["remove"]
    state = run(step("remove"), step("roll"), step("defragment"), holds=[FREEZE])
    assert (names(state["held"]), names(state["taken"])) == (["remove"], ["roll"])


def test_steps_that_share_or_keep_the_view_act_together():
    steps = step("a", keeps_view=True), step("b", shares_view=True), step("c", shares_view=True), step("d")
    assert names(run(*steps, step("e", keeps_view=True))["taken"]) == ["a", "b", "c", "e"]


def test_edits_that_are_not_in_use_hold_planned_destructive_steps_but_not_healing():
    state = run(step("roll", destructive=True), step("heal", destructive=True, heals=True), unapplied=["roles/x"])
    assert (state["held"][0]["hold"]["reason"], names(state["taken"])) == ("EditsNotApplied", ["heal"])


@pytest.mark.parametrize(
    "change", [{"generation": 4}, {"uid": "new"}, {"annotations": {"rolecall.dev/paused": "true"}}, None]
)
def test_a_changed_resource_stops_this_step_and_all_later_ones(change):
    assert spec_change(CR, [{"metadata": CR["metadata"] | {"resourceVersion": "9"}}]) is None
    hold = spec_change(CR, [{"metadata": CR["metadata"] | change}] if change else [])
    state = begin_step(step("remove"), run() | {"result": {}}, hold)
    assert not state["allowed"] and not begin_step(step("roll"), state | {"result": {}}, None)["allowed"]
    assert [report(state)[key] for key in ("reason", "requeue_after")] == ["SpecChanged", "10ms"]


def test_a_deferred_result_survives_later_steps():
    state = begin_step(step("roll"), run(step("remove")) | {"result": {"deferred": "an election"}}, None)
    assert state["taken"][0]["deferred"] == "an election"


def test_a_hold_gives_the_reason_and_slows_the_polling():
    held = run(step("remove"), holds=[FREEZE])
    shown = report(held)
    assert (shown["reason"], shown["message"]) == ("Freeze", "Nothing is removed today. Held back: Doing remove.")
    assert shown["requeue_after"] == "30s" and shown["conditions"][0]["status"] == "True"
    shown = report(held, reason="MemberDown", message="One is down.", requeue_after="1s")
    assert (shown["reason"], shown["requeue_after"]) == ("Freeze", "5s") and "One is down." in shown["message"]
    assert report()["conditions"][0]["status"] == "Absent"


@pytest.mark.parametrize("health", [{"stalled": True}, {"ready": True}, {}], ids=["stalled", "ready", "working"])
def test_a_hold_hides_neither_a_fault_nor_progress(health):
    state = run(step("remove"), *([] if health else [step("roll")]), holds=[FREEZE])
    shown = report(state, reason="Own", **health)
    assert shown["reason"] == "Own" and "Nothing is removed today" in shown["message"]


@pytest.mark.parametrize(("health", "delay"), [({}, "30s"), ({"stalled": True}, "30s"), ({"ready": True}, "86400s")])
def test_a_store_that_is_not_ready_does_not_sleep_until_its_certificate_is_due(health, delay):
    assert report(**health)["requeue_after"] == delay


def test_a_rollout_that_is_held_takes_no_turn_from_other_stores():
    no_turn, holds = OPEN | {"allowed": False}, [FREEZE | {"step": ["roll"]}]
    waiting = report(gate=no_turn, rollout=("waits", "outdated"), ready=True)
    assert (waiting["reason"], waiting["wants_turn"]) == ("WaitingForTurn", True)
    held = report(gate=no_turn, holds=holds, rollout=("waits", "outdated"), ready=True)
    assert (held["reason"], held["ready"], held["wants_turn"]) == ("Freeze", False, False)
    # Only a run with a turn reaches the step, so without one the status could not say why it waits.
    assert report(rollout=("outdated",))["wants_turn"]
    assert report(run(step("roll")), rollout=("outdated",), reason="Roll")["wants_turn"]
