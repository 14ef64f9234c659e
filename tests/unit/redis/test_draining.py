"""What the runbook does and says during a node drain, and for `kubectl rollout restart`."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.unit.redis.runbook import TASKS, health, steps
from tests.unit.redis.test_plan_and_health import fail_over, healthy_cluster, indexes, wipe, with_full_views
from tests.unit.redis.test_skipped_steps import PINNED, STRANDED, edited

REQUESTED = {"restart_requested": True}


def without_replicas(**changes):
    return edited(with_full_views(healthy_cluster()[::2]), **changes)


def test_a_cordon_alone_is_only_reported():
    nodes = edited(n0=PINNED, n3=PINNED)
    found = health(nodes)
    assert steps(nodes) == {} and found["ready"]
    assert found["conditions"][1]["message"] == "On cordoned nodes: c-shard-0-0 (drained), c-shard-1-1 (drained)."


def test_masters_are_handed_over_before_the_evicted_replica_moves():
    found = steps(edited(n1=STRANDED, n2=PINNED, n4=PINNED, n5=PINNED))
    assert list(found.items()) == [("fail_over_cordoned_masters", ["c-shard-1-1"]), ("move_replicas", ["c-shard-0-1"])]


def test_masters_are_not_spread_onto_a_cordoned_node():
    uneven = fail_over(healthy_cluster(), "c-shard-0-1")
    assert steps(uneven) and not steps(edited(uneven, n0=PINNED, n5=PINNED))


def test_a_replica_with_nowhere_to_go_keeps_its_volume():
    nodes = edited(n1=STRANDED | {"obstacle": "no node is free"})
    found = health(nodes)
    assert steps(nodes) == {} and (found["reason"], found["stalled"]) == ("NodeCordoned", True)
    assert "because no node is free" in found["message"] and "`kubectl uncordon drained`" in found["message"]


def test_an_evicted_master_waits_for_its_failover_or_for_a_person():
    assert steps(edited(n0=STRANDED)) == {} and health(edited(n0=STRANDED))["reason"] == "Draining"
    for nodes in (edited(n0=STRANDED, n1=STRANDED), without_replicas(n0=STRANDED)):
        found = health(nodes)
        assert steps(nodes) == {} and found["stalled"] and "`kubectl uncordon drained`" in found["message"]


@given(indexes, indexes, indexes, st.sets(st.integers(0, 5), max_size=2))
def test_a_volume_is_deleted_only_while_a_master_serves_its_shard_from_another(stranded, silent, deleted, wiped):
    nodes = wipe(healthy_cluster(), *wiped)
    for index, node in enumerate(nodes):
        node |= {"reachable": index not in silent, "volume": "deleted" if index in deleted else "bound"}
        node |= STRANDED if index in stranded else {}
    for pod in steps(nodes).get("move_replicas", []):
        (index,) = (index for index, node in enumerate(nodes) if node["pod"] == pod)
        assert index in stranded and index % 2 and index - 1 not in stranded | silent | deleted | wiped


def test_a_requested_restart_is_an_ordinary_rollout():
    both = edited(n0=REQUESTED, n1=REQUESTED)
    assert steps(both) == {"restart_pod": ["c-shard-0-1"]} and not health(both)["ready"]
    assert steps(edited(n0=REQUESTED)) == {"fail_over_outdated_master": ["c-shard-0-1"]}
    assert steps(both, may_restart=False) == {} and health(both, may_restart=False)["rollout"]["waits"]


def test_the_only_copy_is_not_restarted_on_a_cordoned_node():
    assert steps(without_replicas(n0=PINNED | REQUESTED, n1=REQUESTED)) == {"restart_pod": ["c-shard-1-0"]}
    nodes = without_replicas(n0=PINNED | REQUESTED)
    assert steps(nodes) == {} and health(nodes)["reason"] == "NodeCordoned"
    calm = health(without_replicas(n0=PINNED))
    assert calm["ready"] and '{"spec":{"replicasPerShard":1}}' in calm["message"]


@pytest.mark.parametrize(
    ("has_replicas", "slots", "replicas", "ready"),
    [("true", "", 0, False), ("true", " 0-5460", 0, True), ("true", "", 1, True), ("false", "", 0, True)],
)
def test_a_pod_on_a_new_volume_is_not_ready_before_it_is_attached(tmp_path, has_replicas, slots, replicas, ready):
    """Otherwise the disruption budget would let a drain evict the master that it has yet to copy."""
    (tmp_path / "has-replicas").write_text(has_replicas)
    (tmp_path / "fake-cli").write_text(
        f"#!/bin/sh\nif grep -q NODES; then printf 'id 10.0.0.1:6379@16379 myself,master - 0 0 0 connected{slots}\\n'\n"
        f"else printf 'cluster_state:ok\\r\\nloading:0\\r\\nrole:master\\r\\nconnected_slaves:{replicas}\\r\\n'; fi\n"
    )
    (tmp_path / "fake-cli").chmod(0o755)
    script = (TASKS.parent / "files/ready.sh").read_text().replace("/etc/rolecall/config", str(tmp_path))
    script = script.replace("/run/rolecall", str(tmp_path))
    result = subprocess.run(["sh", "-c", script], env={"ENGINE": str(tmp_path / "fake"), "PATH": "/usr/bin:/bin"})
    assert (result.returncode == 0) == ready
