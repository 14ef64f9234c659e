import json

import pytest

from plugins.filter.store_start import all_ready, is_just_created, start_progress

CREATED = 1_000_000_000
RECORD = {"of": "RedisCluster/shop/a", "id": "u", "created": "2001-09-09T01:46:40Z"}


def store(reason="WaitingForPods", generation=1, formed=False):
    metadata = {"namespace": "shop", "name": "a", "generation": generation, "creationTimestamp": RECORD["created"]}
    metadata["annotations"] = {"rolecall.dev/record": json.dumps(RECORD | {"formed": formed})}
    ready = {"type": "Ready", "status": "False", "reason": reason, "observedGeneration": 1}
    return {"kind": "RedisCluster", "metadata": metadata, "status": {"conditions": [ready]}}


def pod(name, conditions=(), **server):
    status = {"podIP": "10.0.0.1", "conditions": list(conditions)}
    return {
        "metadata": {"name": name},
        "status": status | {"containerStatuses": [{"name": "server", "image": "i", **server}]},
    }


RUNNING = pod("up", state={"running": {}})
STARTING = pod("new", state={"waiting": {"reason": "ContainerCreating"}})


def test_only_a_store_that_is_new_unedited_and_waiting_skips_the_rest_of_a_run():
    assert is_just_created(store(), CREATED + 3)
    assert not is_just_created(store(), CREATED + 15)
    assert not is_just_created(store(), CREATED - 3600)  # our clock is behind
    assert not is_just_created(store(generation=2), CREATED + 3)
    assert not is_just_created(store(reason="InvalidSpec"), CREATED + 3)
    assert not is_just_created(store(formed=True), CREATED + 3)
    assert not is_just_created(store() | {"status": {}}, CREATED + 3)


def test_progress_names_a_starting_pod_until_all_run():
    assert start_progress([RUNNING, STARTING], 2) == "1 of 2 pods are running; new is starting."
    assert start_progress([RUNNING], 1) == ""


def test_a_missing_pod_gets_a_whole_run():
    assert start_progress([RUNNING, STARTING], 3) == start_progress([], 3) == ""


@pytest.mark.parametrize(
    "troubled",
    [
        pod("x", [{"type": "PodScheduled", "status": "False", "message": "no room"}]),
        pod("x", state={"waiting": {"reason": "ErrImagePull"}}),
        pod("x", state={"waiting": {"reason": "CreateContainerConfigError", "message": "no Secret"}}),
        pod("x", state={"terminated": {"exitCode": 1}}),
    ],
)
def test_a_pod_with_a_problem_gets_a_whole_run(troubled):
    assert start_progress([STARTING, troubled], 2) == ""


def test_all_ready():
    ready = pod("a", [{"type": "Ready", "status": "True"}])
    assert all_ready([ready, ready])
    assert not all_ready([ready, RUNNING])
