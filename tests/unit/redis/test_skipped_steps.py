"""Which steps wait for what, and what the status says when a step that is due does not act."""

import pytest
import yaml

from plugins.filter.jobs import refused_job
from plugins.filter.store_report import steps_with_result
from plugins.module_utils.redis.cluster_state import ClusterState
from tests.unit.redis.runbook import STEP_FILES, STEPS, health, steps
from tests.unit.redis.test_plan_and_health import (
    PLANNED,
    entry,
    fail_over,
    healthy_cluster,
    new_cluster,
    new_node,
    wipe,
    with_full_views,
)


def edited(nodes=None, /, **changes):
    """A healthy cluster in which node number N has the facts `nN`."""
    nodes = nodes or healthy_cluster()
    return [node | changes.get(f"n{index}", {}) for index, node in enumerate(nodes)]


def with_stale_id(nodes):
    nodes[0]["view"].append(entry(new_node(9, 0), answering=False))
    return nodes


OUTDATED, LEAVING = {"outdated": True}, {"leaving": True}
NEW_SETTING = {"older_config": True, "settings": {"a": "1"}, "wanted_settings": {"a": "2"}}
PINNED = {"cordoned": "drained", "pinned": True}
STRANDED = PINNED | {"stranded": True, "ip": None, "waiting": "cannot be scheduled"}
STRANDED |= dict.fromkeys(("reachable", "ready", "scheduled"), False)
# For each step, a cluster and the view's options with which it is the first step that is due.
DUE = {
    "assign_slots": (new_cluster, {"formed": False}),
    "update_users": (healthy_cluster, {"acl_revision": "new"}),
    "apply_settings": (lambda: edited(n1=NEW_SETTING), {}),
    "replace_pods": (lambda: edited(n1={"volume": "deleted"}), {}),
    "meet_nodes": (lambda: edited(n1={"ip": "10.9.9.9"}), {}),
    "promote_replicas": (lambda: edited(n0={"volume": "deleted"}), {}),
    "attach_replicas": (lambda: with_full_views(wipe(healthy_cluster(), 1)), {}),
    "forget_nodes": (lambda: with_stale_id(healthy_cluster()), {}),
    "repair_slots": (lambda: edited(n0={"open_slots": [5]}), {}),
    "remove_pods": (lambda: edited(n1=LEAVING), {}),
    "move_replicas": (lambda: edited(n1=STRANDED), {}),
    "restart_pod": (lambda: edited(n1=OUTDATED), {}),
    "fail_over_outdated_master": (lambda: edited(n0=OUTDATED), {}),
    "move_slots": (lambda: edited(n4=LEAVING, n5=LEAVING), {}),
    "fail_over_leaving_masters": (lambda: edited(n0=LEAVING), {}),
    "spread_masters": (lambda: fail_over(healthy_cluster(), "c-shard-0-1"), {}),
    "load_restore": (healthy_cluster, {"restore": "loading"}),
    "finish_restore": (healthy_cluster, {"restore": "loaded"}),
}


def test_every_step_file_is_in_the_runbook_and_acts_only_if_it_is_allowed():
    files = {name: yaml.safe_load(file.read_text()) for name, file in STEP_FILES.items()}
    tested_elsewhere = {"accept_data_loss", "autoscale", "fail_over_cordoned_masters", "fail_over_on_request"}
    tested_elsewhere |= {"verify_restore", "begin_restore", "complete_restore", "clean_up_restore"}
    assert files.keys() == STEPS.keys() == {*DUE, *tested_elsewhere}
    for name, (begin, *rest) in files.items():
        assert begin["vars"]["store_step"]["name"] == name
        assert [task["when"] for task in rest] == ["store_step_allowed"]
    destructive = {"replace_pods", "accept_data_loss", "repair_slots", "remove_pods", "restart_pod", "move_slots"}
    destructive |= {"move_replicas", "autoscale", "begin_restore", "complete_restore"}
    assert {name for name, step in STEPS.items() if step.get("destructive") is True} == destructive


@pytest.mark.parametrize("step", DUE)
def test_a_skipped_step_is_not_ready_not_polled_fast_and_blocks_no_backup(step):
    build, options = DUE[step]
    assert list(steps(build(), **options)) == [step]
    job = {"restore_job": {"phase": "Running", "message": "Copying."}} if step == "load_restore" else {}
    taken = health(build(), inputs=job, **options)
    assert not taken["ready"] and taken["reason"] != "StepSkipped"
    skipped = health(build(), skipped=[step], **options)
    assert (skipped["ready"], skipped["stalled"], skipped["reason"]) == (False, False, "StepSkipped")
    assert skipped["requeue_after"] == "15s" and skipped["status"]["slotsToMove"] is None


def test_a_skipped_acceptance_of_data_loss_still_asks_for_a_person():
    nodes = with_full_views(wipe(healthy_cluster(), 0, 1))
    consent = ClusterState(nodes, True).loss_id()
    assert list(steps(nodes, consent=consent)) == ["accept_data_loss"]
    assert health(nodes, consent=consent, skipped=["accept_data_loss"])["reason"] == "SlotsLost"


@pytest.mark.parametrize("step", [*sorted(PLANNED), "remove_pods"])
def test_a_planned_step_waits_for_healing_and_for_a_valid_spec(step):
    build, _ = DUE[step]
    assert list(steps(with_stale_id(build()))) == ["forget_nodes"]
    assert steps(build(), spec_valid=False) == {}


@pytest.mark.parametrize("step", sorted(PLANNED))
def test_no_node_is_promoted_or_restarted_while_one_refuses_replicas(step):
    assert list(steps(edited(DUE[step][0](), n3={"gives_copies": False}))) == ["update_users"]


@pytest.mark.parametrize("step", ["move_slots", "fail_over_leaving_masters", "spread_masters"])
def test_slots_and_masters_stay_while_a_restart_waits(step):
    assert steps(edited(DUE[step][0](), n3=OUTDATED), may_restart=False) == {}


def test_no_slot_moves_to_a_master_that_clients_cannot_reach():
    assert steps(edited(DUE["move_slots"][0](), n0={"awaits_address": True})) == {}


def test_an_unready_master_goes_before_a_ready_replica_whose_eviction_it_would_block():
    nodes = edited(n0=OUTDATED | {"ready": False}, n3=OUTDATED)
    assert steps(nodes) == {"fail_over_outdated_master": ["c-shard-0-1"]}


def test_healing_goes_on_while_a_restart_is_skipped():
    nodes = edited(n0={"open_slots": [5]}, n1=OUTDATED)
    found = health(nodes, skipped=["restart_pod"])
    assert list(steps(nodes)) == ["repair_slots"] and (found["reason"], found["requeue_after"]) == ("OpenSlots", "1s")


def test_a_setting_that_only_a_skipped_restart_can_apply_is_not_polled_fast():
    nodes = edited(n1=NEW_SETTING)
    assert list(steps(nodes, fixed_settings=["a"])) == ["apply_settings", "restart_pod"]
    assert health(nodes, fixed_settings=["a"], skipped=["restart_pod"])["reason"] == "StepSkipped"
    assert health(nodes, fixed_settings=["a"], may_restart=False)["rollout"]["waits"]


def test_a_certificate_that_is_being_loaded_is_polled_fast_while_a_restart_waits():
    found = health(edited(n1=NEW_SETTING | OUTDATED), may_restart=False)
    assert found["requeue_after"] == "1s" and not found["rollout"]["waits"]


def test_masters_are_not_spread_to_a_pod_whose_removal_is_skipped():
    """The scale-in would fail over from it again, without end."""
    nodes = edited(DUE["spread_masters"][0](), n0=LEAVING)
    assert "c-shard-0-0" not in steps(nodes).get("spread_masters", [])


def test_a_deferred_restart_and_a_failed_healing_step_say_why():
    step = {"name": "restart_pod", "reason": "RollingUpdate", "message": "Restarting."}
    taken = steps_with_result([step], {"results": [{"changed": True}, {"deferred": "no budget"}]})
    found = health(edited(n1=OUTDATED), inputs={"steps": taken})
    assert (found["reason"], found["requeue_after"]) == ("RollingUpdate", "3s") and "(no budget)" in found["message"]
    found = health(healthy_cluster(), inputs={"failures": ["Send CLUSTER MEET: refused"]})
    assert (found["ready"], found["reason"]) == (False, "HealingFailed") and found["message"].endswith("refused")


@pytest.mark.parametrize(
    ("phase", "reason", "shown"), [("Running", "Restoring", "Running"), ("Failed", "RestoreFailed", "Failed")]
)
def test_no_client_is_served_during_a_restore(phase, reason, shown):
    found = health(healthy_cluster(), restore="loading", inputs={"restore_job": {"phase": phase, "message": "Job."}})
    assert (found["reason"], found["stalled"], found["status"]["restore"]["phase"]) == (
        reason,
        shown == "Failed",
        shown,
    )
    assert found["conditions"][0]["status"] == "False"
    assert "load_restore" not in steps(edited(n1=OUTDATED), restore="loading")


def test_a_refused_restore_job_stalls_the_cluster_and_is_looked_at_again():
    job = refused_job("exceeded quota\n", "the Job")
    found = health(healthy_cluster(), restore="loading", inputs={"restore_job": job})
    assert (found["reason"], found["stalled"], found["requeue_after"]) == ("JobCannotRun", True, "10s")
    assert found["message"].endswith(": exceeded quota.")
