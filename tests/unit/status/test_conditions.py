from hypothesis import given
from hypothesis import strategies as st

from rolecall.config.profile import NATIVE, SDK
from rolecall.run.outcome import Failure, Fault, Outcome, Report
from rolecall.status import conditions

said = st.fixed_dictionaries(
    {}, optional={"message": st.text(), "status": st.dictionaries(st.sampled_from("ab"), st.none() | st.integers())}
)
verdicts = st.sampled_from([{}, {"ready": True}, {"ready": False}, {"stalled": True}])
outcomes = st.builds(
    Outcome,
    report=st.builds(lambda one, two: Report().updated(one | two), said, verdicts),
    failure=st.none() | st.builds(Failure, st.sampled_from(Fault), st.text()),
)


def after(old, outcome, generation=1, now="then", failed_too_long=False):
    return conditions.after_run(old, generation, outcome, conditions.evaluate(outcome, failed_too_long), NATIVE, now)


def true_ones(found):
    return [entry["type"] for entry in found["conditions"] if entry["status"] == "True"]


@given(st.lists(outcomes, min_size=1))
def test_exactly_one_condition_holds_and_a_repeat_changes_nothing(history):
    found = {}
    for generation, outcome in enumerate(history):
        before, found = found, after(found, outcome, generation, now=str(generation))
        assert len(true_ones(found)) == 1 and (true_ones(found) == ["Ready"]) == outcome.ready
        for entry in found["conditions"]:
            assert entry["observedGeneration"] == found["observedGeneration"] == generation
            flipped = conditions.condition(before, entry["type"]).get("status") != entry["status"]
            assert (entry["lastTransitionTime"] == str(generation)) == flipped
        assert after(found, outcome, generation, now="later") == found


def test_a_task_failure_stalls_only_after_failing_too_long():
    failed = Outcome(failure=Failure(Fault.TASK, "x"))
    assert true_ones(after({}, failed)) == ["Reconciling"]
    assert true_ones(after({}, failed, failed_too_long=True)) == ["Stalled"]


def test_a_long_message_is_cut_between_characters():
    message = conditions.condition(after({}, Outcome(failure=Failure(Fault.TASK, "é" * 5000))), "Ready")["message"]
    assert len(message.encode()) <= conditions.LONGEST_MESSAGE and message.endswith("é...")


def test_a_new_verdict_drops_the_old_reason_and_timer():
    waiting = Report().updated({"ready": False, "reason": "Waiting", "requeue_after": "1s", "status": {"a": 1}})
    assert waiting.updated({"status": {"b": 2}}).requeue_after == 1
    assert waiting.updated({"ready": True}) == Report(status={"a": 1})


@given(st.lists(outcomes, min_size=1), st.sampled_from(["Reconciled", "Progressing", "Own"]), st.booleans())
def test_in_the_sdk_profile_ready_follows_each_run_unless_it_is_the_roles(history, reason, with_generation):
    theirs = {"type": "Ready", "status": "Unknown", "reason": reason, "message": "The role's own words"}
    theirs |= {"observedGeneration": 1} if with_generation else {}
    ours, shared = {}, {"conditions": [theirs]}
    for outcome in history:
        verdict = conditions.evaluate(outcome, False)
        ours, shared = (conditions.after_run(old, 1, outcome, verdict, SDK, "now") for old in (ours, shared))
        assert conditions.condition(ours, "Ready")["status"] == str(verdict.ready)
        assert conditions.condition(shared, "Ready") == theirs
