"""Which pods of a Redis are healed, restarted or removed, and what the modules refuse."""

import pytest

from plugins.filter.redis_replication_members import redis_replication_layout, redis_replication_members
from plugins.module_utils.redis_replication import guards
from rolecall_tools.model_check.stores.redis_replication import observation
from rolecall_tools.model_check.stores.redis_replication.group import Server
from tests.unit.redis_replication.servers import (
    BLANK,
    DAMAGED,
    LOST,
    ORPHANED,
    P0,
    P1,
    P2,
    PROMOTED,
    RESTARTED,
    SILENT,
    STOPPED,
    health,
    pods,
    servers,
    surveyed,
    view,
)

OUTDATED, LEAVING, PVC_DELETED = {"outdated": True}, {"leaving": True}, {"volume": "deleted"}
FORMER = {"label": "primary"}
STRANDED = STOPPED | {"stranded": True, "cordoned": "node-1"}


@pytest.mark.parametrize(
    ("fact", "changes", "named"),
    [
        ("unattached_nodes", [{}, RESTARTED, PROMOTED], [P1, P2]),
        ("unattached_nodes", [{}, RESTARTED | {"terminating": True}, PROMOTED | {"terminating": True}], [P2]),
        ("unattached_nodes", [{}, RESTARTED | {"loading": True}], []),
        ("unattached_nodes", [BLANK, RESTARTED], []),
        ("unfenced_pods", [{}, SILENT | FORMER, SILENT], [P1]),
        ("unfenced_pods", [{}, STOPPED | FORMER, SILENT | FORMER | {"busy": "a script runs"}], []),
        ("mislabelled_pods", [{"label": None}, FORMER, RESTARTED | FORMER], [P0, P1]),
        ("movable_pods", [{}, STRANDED, STRANDED | {"obstacle": "no node has room"}], [P1]),
        ("movable_pods", [STOPPED, STRANDED], []),
        ("broken_pods", [{}, STOPPED, SILENT], []),
        ("broken_pods", [{}, STOPPED | OUTDATED], [P1]),
        ("broken_pods", [{"version": "8.2.0"}, ORPHANED | OUTDATED], [P1]),
        ("broken_pods", [{}, ORPHANED | OUTDATED], []),
        ("successors_of_stopping_primary", [{"terminating": True}, ORPHANED, {}], [P2]),
        ("successors_of_stopping_primary", [PVC_DELETED, PVC_DELETED, LEAVING], [P2]),
        ("successors_of_leaving_primary", [LEAVING, LEAVING, {}], [P2]),
        ("restartable_pods", [OUTDATED] * 3, [P2]),
        ("restartable_pods", [OUTDATED, {}], []),
        ("restartable_pods", [OUTDATED], [P0]),
        ("restartable_pods", [OUTDATED | {"pinned": True}], []),
        ("successors_of_outdated_primary", [OUTDATED, OUTDATED, {}], []),
        ("successors_of_outdated_primary", [OUTDATED, {"cordoned": "node-1"}, {}], [P2]),
        ("nodes_with_old_users", [{"gives_copies": False}, {"gives_copies": False}, BLANK], [P0, P1]),
    ],
)
def test_the_pods_that_a_fact_names(fact, changes, named):
    assert pods(view(servers(*changes))[fact]) == named


@pytest.mark.parametrize("broken", [LOST, DAMAGED, PVC_DELETED, STOPPED | {"data_too_new": True}])
@pytest.mark.parametrize("primary", [{}, STOPPED, RESTARTED, PVC_DELETED, {"terminating": True}])
def test_a_volume_is_replaced_only_while_the_primary_serves_from_one_that_stays(primary, broken):
    wiped = [each for each in view(servers(primary, broken))["broken_pods"] if each["wipe"]]
    assert [(each["pod"], each["force"]) for each in wiped] == ([] if primary else [(P1, broken is LOST)])


@pytest.mark.parametrize(
    ("changes", "removed"),
    [([{}, LEAVING], [P1]), ([LEAVING, LEAVING], []), ([PVC_DELETED, LEAVING], []), ([{}, LEAVING | PROMOTED], [])],
)
def test_removable_pods(changes, removed):
    assert view(servers(*changes))["removable_pods"] == removed


def test_a_requested_failover_goes_only_to_a_replica_of_the_same_version():
    facts = view(servers({}, {"version": "8.2.0"}, {}), failover_to=[P1, P2])
    assert pods(facts["requested_successors"]) == facts["failover_groups"][0]["candidates"] == [P2]


@pytest.mark.parametrize(
    ("deleted", "wanted"),
    [([False], 1), ([True], 2), ([True, False], 2), ([True, True], 3), ([True] * 9, 10), ([True] * 10, 10)],
)
def test_a_temporary_replica_receives_the_data_if_every_pvc_is_deleted(deleted, wanted):
    pvcs = [observation.pvc(Server(ordinal, 1, pvc_deleted=each)) for ordinal, each in enumerate(deleted)]
    spec = {"instances": 1, "storage": {"size": "1Gi"}}
    assert redis_replication_layout([observation.statefulset(len(pvcs))], pvcs, spec)[0]["pods"] == wanted


@pytest.mark.parametrize(
    ("status", "changed", "times"), [("True", 30, (99, 30)), ("False", 30, (30, 0)), ("False", 10, (5, 0))]
)
def test_a_pod_that_was_never_ready_counts_as_having_served_until_it_was_created(status, changed, times):
    at = "1970-01-01T00:00:{:02}Z".format
    pod = {
        "metadata": {"name": P0, "labels": {}, "creationTimestamp": at(5)},
        "status": {
            "startTime": at(10),
            "conditions": [{"type": "Ready", "status": status, "lastTransitionTime": at(changed)}],
        },
    }
    (member,) = redis_replication_members([{"pod": P0}], [pod], [], 99)
    assert (member["ready_until"], member["ready_since"]) == times


@pytest.mark.parametrize(
    ("changes", "why", "even_with_consent"),
    [
        ([{}, {}], "is still the primary", True),
        ([SILENT | {"busy": "a script runs"}, ORPHANED], "is still the primary", True),
        ([SILENT, {}], "may still take writes", False),
        ([STOPPED, STOPPED], "does not answer", True),
        ([STOPPED, ORPHANED, ORPHANED | {"offset": 11}], f"{P2} has more data", True),
        ([RESTARTED, BLANK], f"is empty, and {P0} has keys", False),
    ],
)
def test_a_promotion_is_refused(changes, why, even_with_consent):
    nodes = surveyed(servers(*changes))
    assert why in guards.refuse_promotion(nodes, P1, silence=8, accept_loss=False).why
    assert bool(guards.refuse_promotion(nodes, P1, silence=8, accept_loss=True)) == even_with_consent


@pytest.mark.parametrize(
    ("changes", "pod", "wipe", "why"),
    [
        ([{}, {}], P0, False, "must first hand over"),
        ([{}], P0, True, "is the primary"),
        ([PVC_DELETED], P0, False, "is the primary"),
        ([STOPPED, ORPHANED], P1, False, "may have the latest data"),
        ([SILENT, {}], P0, False, "may have the latest data"),
        ([BLANK, RESTARTED], P1, True, "only copy"),
        ([PVC_DELETED, {}], P1, True, "only copy"),
        ([{}], "other-0", False, "does not have the labels"),
    ],
)
def test_a_restart_is_refused(changes, pod, wipe, why):
    assert why in guards.refuse_restart(surveyed(servers(*changes)), pod, wipe=wipe, force=False).why


def test_only_a_ready_pod_with_a_peer_is_evicted():
    nodes = servers({}, {}, STOPPED)
    assert [guards.must_evict(nodes, pod, wipe=False) for pod in (P1, P2)] == [True, False]
    assert not guards.must_evict(nodes, P1, wipe=True) and not guards.must_evict(servers({}), P0, wipe=False)


@pytest.mark.parametrize(
    ("replicas", "needs_person"), [([LOST], True), ([LOST, DAMAGED], True), ([STOPPED], False), ([LOST, BLANK], False)]
)
def test_a_primary_whose_pvc_is_deleted_asks_for_a_replica_if_none_will_come(replicas, needs_person):
    found = health(servers(PVC_DELETED, *replicas))
    assert (found["reason"] == "VolumeDeleted") == found["stalled"] == needs_person
    assert (f"--replicas={len(replicas) + 2}" in found["message"]) == needs_person
