import json

from rolecall.status import run_log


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
