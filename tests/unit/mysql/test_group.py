"""Which server is the primary, which have diverged, and what the record must say."""

import pytest

from plugins.module_utils.mysql.group import new_term
from tests.unit.mysql.servers import DATA, FENCED, Servers, pod


def test_a_settled_cluster_keeps_its_record():
    for size in (1, 3, 5):
        servers = Servers(size)
        assert servers.group.next_term(size // 2) == servers.term


@pytest.mark.parametrize("facts", [{"id": "new", "executed": ""}, {"executed": "u1:1-9"}], ids=["emptied", "older"])
def test_a_server_that_is_back_without_all_its_data_is_not_the_primary(facts):
    assert Servers().restart_primary().group.primary
    assert not Servers().restart_primary(**facts).group.primary


def test_a_write_on_a_replica_does_not_discredit_a_restarted_primary():
    group = Servers().restart_primary().change(1, executed=f"{DATA},u2:1").group
    assert group.primary and "u2:1" in group.why_diverged(group.nodes[1])


def test_a_commit_on_its_way_is_not_errant():
    group = Servers().change(1, executed="u1:1-11").link(1, received="u1:1-11").group
    assert not group.why_diverged(group.nodes[1])


@pytest.mark.parametrize(("errno", "has_diverged"), [(1062, True), (1032, True), (1205, False), (1021, False)])
def test_only_a_transaction_that_does_not_fit_shows_that_the_rows_differ(errno, has_diverged):
    group = Servers().link(1, applying=False, apply_errno=errno).group
    assert bool(group.why_diverged(group.nodes[1])) == has_diverged


def test_of_two_copies_of_a_volume_only_one_may_follow():
    group = Servers().change(2, id="u2").group
    assert [group.can_follow(node) for node in group.others] == [True, False]


def test_a_stopped_voter_leaves_and_the_floor_takes_over_its_commits():
    term = Servers().silence(2, stopped=True).group.next_term(1)
    assert (term["voters"], term["floor"]) == ({"u2": pod(1)}, DATA)


def test_a_silent_voter_stays():
    servers = Servers().silence(2)
    assert servers.group.next_term(1) == servers.term


@pytest.mark.parametrize(("committing", "stays"), [("u1:11", True), ("u1:10", False), ("", False)])
def test_a_stopped_voter_stays_while_a_commit_waits_for_its_second_replica(committing, stays):
    group = Servers(5).silence(4, stopped=True).change(0, committing=committing).group
    assert ("u5" in group.next_term(2)["voters"]) == stays


def test_a_replaced_instance_that_is_still_connected_is_a_voter():
    servers = Servers()
    del servers.nodes[2], servers.term["voters"]["u3"]
    assert "u3" in servers.group.next_term(1)["voters"]


def test_the_record_has_fewer_acks_before_the_primary_and_more_only_after_it():
    assert Servers(5).group.next_term(1)["acks"] == 1
    assert Servers().group.next_term(2)["acks"] == 1
    raised = Servers().change(0, acks=2).group.next_term(2)
    assert (raised["acks"], raised["floor"]) == (2, DATA)


@pytest.mark.parametrize("facts", [{"acks": 0}, {"durable": False}])
def test_the_record_is_unconfirmed_until_the_primary_waits_again(facts):
    servers = Servers()
    servers.record["primary"] = Servers().change(0, **facts).group.next_term(1)
    assert servers.record["primary"]["unconfirmed"]
    assert servers.group.next_term(1) == servers.term | {"floor": DATA}


def test_a_voter_that_misses_a_failover_is_a_stray_until_it_can_follow():
    group = Servers(5).without_primary().silence(4).group
    term = new_term(group, group.nodes[1], group.nodes[2:4], 2)
    assert (sorted(term["voters"]), term["strays"]) == (["u3", "u4", "u5"], ["u5"])

    servers = Servers(5).link(4, **FENCED)
    servers.term["strays"] = ["u5"]
    assert "strays" not in servers.group.next_term(2)
