"""Which server becomes the primary of a Redis that has none, and what the record says about the others."""

import re

import pytest

from tests.unit.redis_replication.servers import (
    BLANK,
    DAMAGED,
    LOST,
    NOW,
    ORPHANED,
    P0,
    P1,
    P2,
    PROMOTED,
    RESTARTED,
    SILENT,
    STOPPED,
    health,
    record,
    servers,
    successor,
    view,
)

CRASHED = RESTARTED | {"started": "crashed"}
UNSELECTED = {"in_service": False}
FOLLOWS_P1 = {"follows": ["10.0.0.1", 6379], "replication_id": "2", "former_replication_id": "1"}
CASES = {
    "a healthy store": ([{}, {}], None),
    "the replica with the most data": ([STOPPED, ORPHANED, ORPHANED | {"offset": 11}], P2),
    "not an offset of another history": ([STOPPED, ORPHANED | {"replication_id": "x", "offset": 99}, ORPHANED], P2),
    "of equals, the older version": ([STOPPED, ORPHANED | {"version": "8.2.0"}, ORPHANED], P2),
    "of equals, one that stays": ([STOPPED, ORPHANED | {"leaving": True}, ORPHANED], P2),
    "a volume that stays": ([STOPPED, ORPHANED | {"volume": "deleted", "offset": 11}, ORPHANED], P2),
    "no terminating replica": ([STOPPED, ORPHANED | {"terminating": True}], None),
    "no restarted replica while the primary may return": ([STOPPED, RESTARTED], None),
    "not while a replica hears the primary": ([SILENT, {}], None),
    "not after a short silence": ([SILENT, ORPHANED | {"silent_seconds": 3}], None),
    "after a long silence": ([SILENT, ORPHANED], P1),
    "at once if the primary has stopped": ([STOPPED, ORPHANED | {"silent_seconds": 0}], P1),
    "not for a busy primary": ([SILENT | {"busy": "a script runs"}, ORPHANED], None),
    "for a frozen primary": ([SILENT | {"busy": "it says nothing", "frozen": True}, ORPHANED], P1),
    "not for a refused login": ([SILENT | {"login_refused": True}, ORPHANED], None),
    "not for a primary that has resumed by itself": ([SILENT | {"ready_since": NOW - 5}, ORPHANED], None),
    "no replica that left long before": ([STOPPED | {"ready_until": NOW}, ORPHANED | {"silent_seconds": 600}], None),
    "the primary after a clean stop": ([RESTARTED, ORPHANED], P0),
    "a replica after a crash": ([CRASHED, ORPHANED], P1),
    "the crashed primary if it has written since": ([CRASHED, ORPHANED | {"silent_seconds": 60}], P0),
    "the primary after all have crashed": ([CRASHED, CRASHED], P0),
    "not a primary that is still loading": ([RESTARTED | {"loading": True}, RESTARTED], None),
    "a replica if the primary is back empty": ([BLANK, ORPHANED], P1),
    "a restarted replica if the primary is back empty": ([BLANK, BLANK, RESTARTED], P2),
    "a restarted replica if the primary is damaged": ([DAMAGED, RESTARTED], P1),
    "not while a stopped pod may have more": ([BLANK, RESTARTED, STOPPED], None),
    "not if every volume is new": ([BLANK, BLANK], None),
    "a primary whose queue is empty": ([RESTARTED | {"has_keys": False}] * 2, P0),
    "no empty primary while a pod may have keys": ([RESTARTED | {"has_keys": False}, STOPPED], None),
    "the choice of a killed run": ([LOST, PROMOTED], P1),
    "the choice of a killed hand-over, which a replica follows": ([LOST, PROMOTED, FOLLOWS_P1], P1),
    "not that choice while the old primary is ready": ([SILENT, PROMOTED], None),
    "no server that has resumed by itself": ([CRASHED, PROMOTED | {"former_replication_id": "own"}], P0),
}


@pytest.mark.parametrize(("changes", "chosen"), CASES.values(), ids=CASES)
def test_successor(changes, chosen):
    assert successor(servers(*changes)) == chosen


@pytest.mark.parametrize(
    ("changes", "known", "chosen"),
    [
        ([BLANK, BLANK], {}, P0),
        ([BLANK, STOPPED], {}, None),
        ([BLANK, RESTARTED], {}, P1),
        ([RESTARTED, RESTARTED], {}, None),
        ([BLANK, BLANK], {"formed": True}, None),
    ],
)
def test_without_a_record_only_the_data_shows_the_primary(changes, known, chosen):
    assert successor(servers(*(each | UNSELECTED for each in changes)), {"id": "demo"} | known) == chosen


@pytest.mark.parametrize(("replica", "chosen"), [({}, None), ({"offset": 11}, P1), (RESTARTED, None)])
def test_a_replica_that_was_behind_must_have_passed_the_recorded_offset(replica, chosen):
    assert successor(servers(LOST, ORPHANED | replica), record(P1)) == chosen


def test_consent_counts_for_one_outage():
    nodes = servers(BLANK, RESTARTED)
    shown = health(nodes, record(P1))
    consent = re.search(r"accept-data-loss=([\w-]+)", shown["message"])[1]
    assert (shown["reason"], shown["stalled"]) == ("DataLost", True)
    (chosen,) = view(nodes, record(P1), consent=consent)["successors"]
    assert (chosen["pod"], chosen["may_lose_data"]) == (P1, True)
    assert successor(nodes, record(P1, offset=500), consent=consent) is None
    assert successor(servers({}, RESTARTED), record(P1), consent=consent) is None


def test_of_two_replicas_that_fell_behind_in_the_same_second_the_one_with_more_data_is_offered():
    nodes, known = servers(BLANK, ORPHANED | {"offset": 8}, ORPHANED | {"offset": 9}), record(P1, P2)
    consent = re.search(r"accept-data-loss=([\w-]+)", health(nodes, known)["message"])[1]
    assert successor(nodes, known, consent=consent) == P2


def test_the_service_counts_before_a_record_that_a_killed_run_has_written():
    facts = view(servers({}, PROMOTED), record(P0, pod=P1))
    assert (facts["primary"]["pod"], facts["record_changes"]["primary"]["pod"]) == (P0, P0)
    facts = view(servers(STOPPED, PROMOTED), record(P0, pod=P1))
    assert (facts["primary"]["pod"], facts["service_is_wrong"], facts["successors"]) == (P1, True, [])


def test_a_failover_by_hand_is_accepted():
    facts = view(servers(FOLLOWS_P1 | {"role": "replica", "link_up": True, "silent_seconds": 0}, PROMOTED))
    assert (facts["primary"]["pod"], facts["service_is_wrong"]) == (P1, True)


@pytest.mark.parametrize(
    ("primary", "replica", "offset"),
    [
        ({}, STOPPED, 10),
        ({}, ORPHANED, 10),
        ({}, ORPHANED | {"offset": 30}, 50),
        ({}, PROMOTED, 50),
        ({"replicas": [{"ip": "10.0.0.1", "lag": 5}]}, ORPHANED | SILENT, 50),
    ],
)
def test_the_recorded_offset_moves_only_if_a_replica_has_been_back_and_is_behind_again(primary, replica, offset):
    facts = view(servers(primary | {"offset": 50}, replica), record(P1))
    assert facts["record_changes"] == {"primary": record(P1, offset=offset)["primary"]}
