"""The check passes the bundled Redis runbook, and finds each mistake that is planted in its YAML."""

from dataclasses import replace

import pytest

from rolecall_tools.model_check import checking
from tests.support.runbook_edits import FREEZE, Edits


@pytest.fixture
def edits(tmp_path):
    return Edits(tmp_path, "redis_cluster")


def found(edits, depth=0):
    """Returns the rule that is broken, the first line of each event, and the conclusion."""
    finding = edits.check(depth).finding
    return finding.rule, [event.splitlines()[0] for event in finding.events], finding.conclusion


def test_the_bundled_runbook_passes_with_nothing_left_open(edits):
    rest, _rollout, scale_out, *_ = edits.model().starts()  # test_full_search.py has them all
    verdict = edits.check(1, starts=lambda: iter([rest, scale_out]))
    assert not verdict.finding, checking.text(verdict)
    assert (verdict.conditions, verdict.not_covered, verdict.edited) == ([], [], [])


def test_a_freeze_passes(edits):
    edits.insert(FREEZE.format(step="[move_slots, remove_pods, restart_pod]"), before="Assign the slots")
    verdict = edits.check(0)
    assert not verdict.finding and len(verdict.conditions) == 1


def test_a_rollout_without_failovers_does_not_converge(edits):
    edits.delete("Fail over from an outdated master")
    rule, events, conclusion = found(edits)
    assert (rule, len(events)) == ("convergence", 10)
    assert conclusion == "Event 10 repeats for ever. demo-shard-0-0 has an old pod template."


def test_a_rollout_that_restarts_masters_takes_a_shard_down(edits):
    Edits(edits.folder, "redis_server").replace(
        'pod: "{{ __redis_server_restarted.pod }}"', 'pod: "{{ redis.outdated_pods[0] }}"', "steps/restart_pod.yml"
    )
    assert found(edits) == (
        "safety",
        ["A run restarts demo-shard-0-0."],
        "Shard 0 is down, although it has a replica to fail over to.",
    )


def test_a_rollout_that_does_not_wait_for_a_healthy_cluster(edits):
    edits.replace("when: redis.healthy and redis.spec_valid", "when: redis.spec_valid")
    rule, events, _ = found(edits)
    assert (rule, len(events), events[-1]) == ("safety", 4, "A run restarts demo-shard-0-0.")


def test_a_scale_in_that_does_not_move_the_slots_loses_data(edits):
    tasks = """
    - name: Remove the leaving pods at once
      rolecall.ops.redis_restart_pod: {pod: "{{ item }}", uid: any, wipe: true}
      loop: "{{ redis.leaving_pods | reverse }}"
    """
    edits.insert(tasks, before="Scale in, by removing")
    rule, events, conclusion = found(edits)
    assert (rule, len(events), conclusion) == ("safety", 1, "The last copy of the data of 4096 slots is lost.")


def test_serving_lost_slots_empty_needs_a_person(edits):
    edits.replace(" and redis.data_loss_accepted", "")
    assert found(edits)[2] == "Slots are served without their data, and no person has accepted that."


def test_an_accepted_loss_must_be_carried_out(edits):
    edits.delete("Serve lost slots empty")
    finding = edits.check(0).finding
    assert finding.rule == "convergence" and finding.start.endswith("A person has accepted the loss.")


def test_slots_must_not_move_to_an_outdated_pod(edits):
    edits.replace("- not redis.outdated_pods ", "- true ")
    assert found(edits)[2].endswith("is outdated, and an older server cannot load the keys of a newer one.")


def test_the_bundled_runbook_leaves_a_stopped_pod_alone_if_its_deleted_pvc_has_the_last_copy(edits):
    state = next(edits.model().starts())[1]
    state = state.changed(state.nodes[-1:], pod=None, pvc_deleted=True)
    state = replace(state.changed(state.nodes[-2:-1], runs=False, pvc_deleted=True), template=2, last_good_template=2)
    verdict = edits.check(0, starts=lambda: iter([("The outdated master of shard 2 is down.", state)]))
    assert not verdict.finding, checking.text(verdict)


def test_a_drain_does_not_end_unless_replicas_are_moved(edits):
    edits.delete("Move each evicted replica")
    finding = edits.check(0, starts=lambda: iter([*edits.model().starts()][-1:])).finding
    assert finding.rule == "convergence" and finding.start.endswith("are being drained.")
