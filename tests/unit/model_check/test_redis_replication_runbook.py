"""The check passes the bundled runbook of a Redis, and finds each mistake that is planted in its YAML."""

import pytest

from rolecall_tools.model_check import checking
from rolecall_tools.model_check.stores.redis_replication.group import healthy_group
from tests.support.runbook_edits import FREEZE, Edits


@pytest.fixture
def edits(tmp_path):
    return Edits(tmp_path, "redis")


def check(edits, start, depth):
    """Searches from the first start whose text has these words."""
    chosen = next(each for each in edits.model().starts() if start in each[0])
    return edits.check(depth, starts=lambda: iter([chosen]))


def found(edits, start, depth=0):
    """Returns the last sentence of the finding."""
    return check(edits, start, depth).finding.conclusion.rpartition("for ever. ")[2]


@pytest.mark.parametrize("start", ["has 2 healthy", "has 3 healthy"])  # test_full_search.py has them all
def test_the_bundled_runbook_passes_with_nothing_left_open(edits, start):
    verdict = check(edits, start, 1)
    assert not verdict.finding, checking.text(verdict)
    assert (verdict.conditions, verdict.not_covered, verdict.edited) == ([], [], [])


def test_a_freeze_passes(edits):
    edits.insert(FREEZE.format(step="[remove_pods, restart_pod]"), before="Make a server the primary")
    verdict = edits.check(0)
    assert not verdict.finding and len(verdict.conditions) == 1


def test_the_data_is_saved_if_every_pvc_is_deleted(edits):
    state = healthy_group(2).changed(healthy_group(2).servers, pvc_deleted=True)
    verdict = edits.check(0, starts=lambda: iter([("Someone has deleted both PVCs.", state)]))
    assert not verdict.finding, checking.text(verdict)


@pytest.mark.parametrize(
    ("task", "start", "depth", "conclusion"),
    [
        ("Make a server the primary", "is new", 0, "The Service selects no primary."),
        ("Make a server the primary", "A person has accepted", 0, "The Service selects no primary."),
        ("Make every other server", "is new", 0, "demo-redis-1 is no replica of the primary."),
        ("Label each pod", "is new", 0, "demo-redis-0 lacks the label of its role."),
        ("Hand over from an outdated", "pod template", 0, "demo-redis-0 has an old pod template."),
        ("Hand over to the replica", "a failover", 0, "demo-redis-1 has not taken over as requested."),
        ("Hand over from a primary that a scale-in", "set to 1", 0, "is not wanted, but still has its pod or PVC."),
        ("Move each evicted replica", "drained", 0, "is still on a drained node."),
        ("Replace the pods", "has 2 healthy", 1, "runs on a deleted PVC."),
        ("Record which replicas are behind", "cut off", 1, "Clients write to both demo-redis-0 and demo-redis-1."),
    ],
)
def test_a_step_that_is_left_out_is_missed(edits, task, start, depth, conclusion):
    edits.delete(task)
    assert found(edits, start, depth).endswith(conclusion)


def test_a_rollout_that_restarts_the_primary(edits):
    Edits(edits.folder, "redis_server").replace(
        'pod: "{{ __redis_server_restarted.pod }}"', 'pod: "{{ redis.outdated_pods[0] }}"', "steps/restart_pod.yml"
    )
    assert found(edits, "pod template") == "The primary demo-redis-0 is down, although it has a replica to take over."


def test_a_demotion_before_the_service_has_moved(edits):
    demotion = edits.delete("hand_over | Disconnect the clients", "hand_over.yml")
    edits.insert(demotion, before="hand_over | Record the new primary", file="hand_over.yml")
    assert found(edits, "a failover") == "demo-redis-0 is a replica, although the Service still selects it."


def test_a_service_that_moves_before_the_promotion(edits):
    edits.insert("- ansible.builtin.import_tasks: select_pod.yml\n", "hand_over | Pause the writes", "hand_over.yml")
    assert found(edits, "a failover") == "Clients use demo-redis-1, which is no primary."


def test_a_service_that_moves_before_the_record_is_written(edits):
    file = "announce_primary.yml"
    edits.insert(edits.delete("announce_primary | Point", file), "announce_primary | Record", file)
    finding = check(edits, "has 3 healthy", 2).finding
    assert finding.conclusion == "Clients write to both demo-redis-2 and demo-redis-0."
    assert any("points the Service at" in event and "is killed" in event for event in finding.events)


def test_a_hand_over_without_a_pause(edits):
    promotion = """
    - rolecall.ops.redis_promote: {pod: "{{ __redis_successor.pod }}"}
      register: store_step_result
    """
    edits.insert(promotion, "hand_over | Move the clients", "hand_over.yml")
    edits.delete("hand_over | Pause the writes", "hand_over.yml")
    assert found(edits, "a failover") == "Clients write to both demo-redis-0 and demo-redis-1."


def test_a_primary_that_is_back_empty_must_not_serve(edits):
    tasks = """
    - rolecall.ops.redis_promote: {pod: "{{ redis.last_primary }}"}
      when: redis.primary is none and redis.last_primary is not none
    """
    edits.insert(tasks, before="Make a server the primary")
    assert found(edits, "No person") == "Clients use demo-redis-0, which lacks data that demo-redis-1 has."


def test_the_volumes_of_a_store_that_is_down_must_not_be_replaced(edits):
    tasks = """
    - rolecall.ops.redis_restart_pod: {pod: "{{ item }}", uid: any, wipe: true}
      loop: "{{ redis.pods }}"
      when: redis.down
    """
    edits.insert(tasks, before="Make a server the primary")
    assert found(edits, "No person") == "The last copy of the latest data is lost."
