"""When a primary counts as lost, and which server may replace it."""

import itertools
import random

import pytest

from plugins.module_utils.mysql import election
from plugins.module_utils.mysql.group import held
from plugins.module_utils.mysql.gtids import Gtids
from tests.unit.mysql.servers import CONNECTING, DATA, Servers, pod


def chosen(servers, consent=""):
    node = election.elect(servers.group, consent).node
    return node and node["pod"]


@pytest.mark.parametrize(
    ("link", "primary", "is_lost"),
    [
        ({}, {}, False),
        ({}, {"lost": True}, True),
        ({"id": "a former primary"}, {}, True),
        (CONNECTING | {"silent_seconds": 7}, {}, False),
        (CONNECTING | {"silent_seconds": 7}, {"stopped": True}, True),
        (CONNECTING | {"silent_seconds": 8}, {}, True),
        (CONNECTING | {"silent_seconds": None}, {}, True),
    ],
)
def test_the_replicas_decide_whether_a_silent_primary_is_lost(link, primary, is_lost):
    assert election.is_lost(Servers().without_primary(link, **primary).group, 8) == is_lost


def test_a_primary_that_answers_is_lost_only_if_no_replica_can_reach_it():
    cut = CONNECTING | {"silent_seconds": 9}
    assert not election.is_lost(Servers().link(1, **cut).group, 8)
    assert election.is_lost(Servers().link(1, **cut).link(2, **cut).group, 8)
    assert not election.is_lost(Servers().link(1, **cut).link(2, **cut | {"receive_errno": 1045}).group, 8)
    assert not election.is_lost(Servers().restart_primary().link(1, **cut).link(2, **cut).group, 8)


def test_what_is_only_in_a_relay_log_counts():
    assert chosen(Servers().without_primary().change(2, executed="u1:1-3").link(2, received="u1:4-11")) == pod(2)


def test_a_replica_with_a_write_of_its_own_is_passed_over_even_if_nobody_else_can_serve():
    servers = Servers().without_primary().change(1, executed=f"{DATA},u2:1")
    assert chosen(servers) == pod(2)
    assert not chosen(servers.link(1, received="u1:1-11"))


def test_an_older_version_and_a_pod_that_stays_come_first():
    assert chosen(Servers().without_primary().change(1, version="8.4.10")) == pod(2)
    assert chosen(Servers().without_primary().change(1, terminating=True)) == pod(2)


@pytest.mark.parametrize("term", [{"acks": 0}, {"unconfirmed": True}, {"floor": "u1:1-11"}])
def test_nobody_is_chosen_if_the_record_does_not_vouch_for_the_replicas(term):
    servers = Servers().without_primary()
    servers.term |= term
    assert not chosen(servers)


def test_without_a_record_all_must_answer_and_one_must_have_everything():
    servers = Servers().change(2, executed="u1:1-11")
    del servers.record["primary"]
    assert chosen(servers) == pod(2)
    assert not chosen(servers.change(1, executed=f"{DATA},u2:1"))
    assert not chosen(servers.silence(1, stopped=True))


def test_a_consent_is_for_one_loss():
    servers = Servers().without_primary().silence(2)
    consent = election.loss_id(servers.group, servers.nodes[1])
    assert (chosen(servers), chosen(servers, consent)) == (None, pod(1))
    servers.term["floor"] = "u1:1-20"
    assert not chosen(servers, consent)


@pytest.mark.parametrize("size", [3, 5])
def test_whoever_is_silent_the_successor_has_every_commit_that_enough_replicas_had(size):
    chance, acks, replicas = random.Random(size), size // 2, range(1, size)
    for _, count in itertools.product(range(40), range(size)):
        servers, silent = Servers(size).without_primary(), chance.sample(replicas, count)
        received = {number: chance.randint(2, 9) for number in replicas}
        for number, last in received.items():
            servers.change(number, executed=f"u1:1-{chance.randint(1, last)}").link(number, received=f"u1:1-{last}")
        for number in silent:
            servers.silence(number, stopped=chance.random() < 0.5)
        node = election.elect(servers.group).node
        assert bool(node) == (count < acks)
        assert not node or Gtids.parse(f"u1:1-{sorted(received.values())[-acks]}") <= held(node)
