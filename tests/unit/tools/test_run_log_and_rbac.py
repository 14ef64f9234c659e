import json

from hypothesis import given
from hypothesis import strategies as st

from rolecall.status import run_log
from rolecall_tools import rbac


def run(number, result="ready", size=0):
    return {"id": str(number), "started": "then", "result": result, "reason": "R", "message": "m" * size, "tasks": []}


def test_the_log_is_bounded_and_remembers_its_last_failure():
    log = run_log.with_run({}, run(0, "failed"), 20)
    for number in range(1, 40):
        log = run_log.with_run(log, run(number, size=20_000), 20)
    assert len(json.dumps(log)) < 130 * 2**10 and log["runs"][-1]["id"] == "39" and log["lastFailure"]["run"] == "0"


def test_a_run_that_never_ended_is_called_interrupted():
    log = run_log.with_run(run_log.with_run({}, run(1, "running"), 5), run(2, "running"), 5)
    assert [each["result"] for each in run_log.with_run(log, run(2), 5)["runs"]] == ["interrupted", "ready"]


CALLS = st.builds(
    rbac.Call,
    st.sampled_from(["", "apps"]),
    st.sampled_from(["a", "b", "a/status"]),
    st.sampled_from(["get", "list", "patch"]),
    st.booleans(),
)


@given(st.sets(CALLS))
def test_the_roles_grant_each_call_once_and_nothing_else(calls):
    granted = [
        ((group, resource, verb), role["kind"])
        for role in rbac.manifests(calls, "name", None, everywhere=False)
        for rule in role["rules"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
    ]
    assert sorted(each for each, _ in granted) == sorted({call[:3] for call in calls})
    assert {each for each, kind in granted if kind == "ClusterRole"} == {
        call[:3] for call in calls if not call.own_namespace
    }
