import pytest

from plugins.filter.redis_members import CHECKSUMS, SHARD_LABEL, redis_members

CURRENT = dict.fromkeys(CHECKSUMS, "new")
OUTDATED = CURRENT | {"rolecall.dev/config-checksum": "old"}
RUNNING, WAITING = {"state": {"running": {}}}, {"state": {"waiting": {}}}


def member(server, annotations=CURRENT, ready=False, formed=True, **metadata):
    template = {"metadata": {"labels": {SHARD_LABEL: "0"}, "annotations": CURRENT}}
    statefulset = {"metadata": {"name": "c"}, "spec": {"replicas": 1, "template": template}}
    pod = {
        "metadata": {"name": "c-0", "uid": "u", "annotations": annotations, **metadata},
        "spec": {},
        "status": {
            "podIP": "10.0.0.1",
            "conditions": [{"type": "Ready", "status": str(ready)}],
            "containerStatuses": [{"name": "server", "image": "redis:0", **server}],
        },
    }
    (found,) = redis_members([pod], [statefulset], formed)
    return found


@pytest.mark.parametrize(
    ("server", "annotations", "ready", "formed", "replace"),
    [
        (WAITING, OUTDATED, False, True, True),
        (RUNNING, OUTDATED, False, False, True),
        (RUNNING, OUTDATED, False, True, False),
        (RUNNING, OUTDATED, True, False, False),
        (WAITING, CURRENT, False, False, False),
    ],
)
def test_only_an_outdated_pod_that_serves_nobody_is_replaced(server, annotations, ready, formed, replace):
    assert member(server, annotations, ready, formed)["replace"] == replace


def test_the_address_of_a_terminating_pod_is_not_used():
    assert member(RUNNING)["ip"] == "10.0.0.1"
    assert member(RUNNING, deletionTimestamp="soon")["ip"] is None


def test_an_image_that_cannot_be_pulled_is_named():
    assert "cannot pull the image redis:0" in member({"state": {"waiting": {"reason": "ErrImagePull"}}})["waiting"]


@pytest.mark.parametrize(
    ("log", "explanation"),
    [
        (">>> 'maxmemory \"x\"'\nargument must be a memory value\n", 'maxmemory "x" (argument must be a memory value)'),
        (
            "1:M 10:17 # Unresolved Configuration(s) Detected:\n1:M 10:17 # >>> 'nope 1'\n1:M 10:17 # aborting",
            "nope 1 (no such setting)",
        ),
        ("1:M 10:17 # Out of memory", None),
    ],
)
def test_a_refused_setting_is_taken_from_the_log_without_its_timestamps(log, explanation):
    assert (
        member(WAITING | {"lastState": {"terminated": {"exitCode": 1, "message": log}}})["bad_setting"] == explanation
    )
