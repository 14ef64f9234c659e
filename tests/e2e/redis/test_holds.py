"""An edited runbook on a real cluster: a step that is held or skipped does nothing, and the status says so."""

import time

import pytest
import yaml

from tests.support.cluster import ROOT, condition
from tests.support.overlay import record, write
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

MAIN = "roles/redis_cluster/tasks/main.yml"
HOLD = {
    "name": "Hold back the step that the label names",
    "rolecall.ops.hold": {"step": "{{ cr.metadata.labels.hold }}", "reason": "ChangeFreeze", "message": "Not today."},
    "when": "cr.metadata.labels.hold is defined",
}
QUIET_SECONDS = 15


@pytest.fixture(scope="module")
def operator(start_module_operator, tmp_path_factory):
    """Its runbook holds the step that the label `hold` names, and skips move_slots while there is a label `skip`."""
    due = "redis.slots_to_move > 0"
    tasks = yaml.safe_load((ROOT / MAIN).read_text().replace(due, f"{due} and cr.metadata.labels.skip is undefined"))
    overlay = record(write(tmp_path_factory.mktemp("overlay"), {MAIN: yaml.safe_dump([HOLD, *tasks], sort_keys=False)}))
    return start_module_operator(f"--overlay={overlay}", inside=True)


@pytest.fixture(scope="module")
def store(create):
    return create("cache", version="7.4.7")


def label(store, *changes):
    store.namespace.kubectl("label", "--overwrite", store.resource, *changes)
    store.namespace.kubectl("annotate", "--overwrite", store.resource, f"rolecall.dev/reconcile={time.time()}")


def assert_is_not_polled_fast(store, operator):
    before = len(operator.started(store.name))
    time.sleep(QUIET_SECONDS)
    assert len(operator.started(store.name)) - before <= 4


def test_a_held_restart_stops_the_rollout_and_not_healing(store, operator):
    label(store, "hold=restart_pod")
    before = store.uids("pods")
    store.edit(config={"tcp-backlog": 256})  # only a restart applies this
    assert store.message(status="False", reason="ChangeFreeze") == "Not today. Held back: Restarting outdated pods."
    assert_is_not_polled_fast(store, operator)
    assert store.uids("pods") == before and not {"Restarting", "FailedOver"} & set(store.reasons())

    pod, node = next((pod, node) for pod, node in store.nodes().items() if node["role"] == "replica")
    store.delete_pods(pod, volumes=True)
    eventually(lambda: store.nodes()[pod].get("id", node["id"]) != node["id"] and store.assert_whole())
    store.wait_for(status="False", reason="ChangeFreeze")
    assert len(store.uids("pods").items() & before.items()) == 5

    label(store, "hold-")
    assert not condition(store.wait_for(timeout=400), "Held")
    assert not set(store.uids("pods").values()) & set(before.values())
    store.assert_whole()


def test_planned_changes_wait_for_a_held_healing_step(store):
    label(store, "hold=forget_nodes")
    pod = next(pod for pod, node in store.nodes().items() if node["role"] == "replica")
    store.delete_pods(pod, volumes=True)
    assert "stale node IDs" in store.message(status="False", reason="ChangeFreeze")
    before = store.uids("pods")
    store.edit(replicasPerShard=0)
    store.wait_for(status="False", reason="ChangeFreeze")
    assert store.uids("pods") == before and "PodsRemoved" not in store.reasons()

    label(store, "hold-")
    store.wait_for(timeout=400)
    assert len(store.uids("pods")) == 3
    store.assert_whole()


def test_a_skipped_reshard_moves_nothing_and_lets_backups_run(store, operator):
    label(store, "skip=yes")
    store.edit(shards=4)
    assert store.message(status="False", reason="StepSkipped").startswith("4096 slots left to move. The runbook has")
    assert_is_not_polled_fast(store, operator)
    status = store.status()
    assert status["shards"][3]["slotCount"] == 0 and "slotsToMove" not in status and "SlotsMoved" not in store.reasons()
    assert condition(store.namespace.get(store.resource), "Available")["status"] == "True"
    store.back_up("while-skipped")

    label(store, "skip-")
    store.wait_for(timeout=400)
    store.assert_whole()
