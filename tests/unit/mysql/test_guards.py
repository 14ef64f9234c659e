"""What the modules refuse, whatever a runbook asks of them."""

import pytest

from plugins.module_utils.mysql import guards
from tests.unit.mysql.servers import CONNECTING, DATA, FENCED, Servers, pod


def on(number, guard, *arguments):
    return lambda group: guard(group, group.nodes[number], *arguments)


def of_primary(guard, acks=1):
    return lambda group: guard(group, pod(0), acks)


PROMOTE, FORCE = on(1, guards.refuse_promotion, False), on(1, guards.refuse_promotion, True)
HAND_OVER, FOLLOW = on(1, guards.refuse_hand_over), on(1, guards.refuse_following, pod(0))
RESTART, RETIRE = on(1, guards.refuse_restart), on(1, guards.refuse_retirement)
OPEN, DELETE = of_primary(guards.refuse_opening), guards.refuse_deletion_of_old_volumes


@pytest.mark.parametrize(
    ("guard", "servers"),
    [
        (PROMOTE, Servers().without_primary()),
        (PROMOTE, Servers(5).without_primary().silence(4)),
        (FORCE, Servers().without_primary().silence(2)),
        (HAND_OVER, Servers()),
        (HAND_OVER, Servers(5).silence(2).silence(3).silence(4).change(0, terminating=True)),
        (FOLLOW, Servers().link(1, **FENCED)),
        (OPEN, Servers().restart_primary().silence(2)),
        (RESTART, Servers()),
        (RESTART, Servers().silence(1).silence(2)),
        (on(0, guards.refuse_restart), Servers(1)),
        (RETIRE, Servers()),
        (DELETE, Servers()),
    ],
)
def test_allowed(guard, servers):
    assert guard(servers.group) is None


@pytest.mark.parametrize(
    ("guard", "servers", "why"),
    [
        (PROMOTE, Servers().without_primary().link(2, **CONNECTING), "not fenced"),
        (FORCE, Servers().without_primary().link(2, **CONNECTING), "not fenced"),
        (PROMOTE, Servers().without_primary().silence(2, stopped=True), "may be only on"),
        (PROMOTE, Servers().without_primary().link(2, received="u1:1-11"), "not have the same transactions"),
        (PROMOTE, Servers(5).without_primary().silence(1), "not have the same transactions"),
        (FORCE, Servers().without_primary().silence(1), "cannot serve"),
        (HAND_OVER, Servers().without_primary(), "no server is the primary"),
        (HAND_OVER, Servers().change(1, executed=f"{DATA},u2:1"), "has diverged"),
        (HAND_OVER, Servers(5).silence(2).silence(3).silence(4), "too few replicas"),
        (FOLLOW, Servers().change(1, executed=f"{DATA},u2:1"), "transactions that the primary lacks"),
        (FOLLOW, Servers().change(1, id="new"), "the record does not say"),
        (FOLLOW, Servers().change(1, super_read_only=False), "cannot follow"),
        (on(1, guards.refuse_following, pod(2)), Servers(), "not the recorded primary"),
        (of_primary(guards.refuse_acks, 0), Servers(), "waits for 1 replicas, and not 0"),
        (OPEN, Servers().restart_primary(executed="u1:1-11"), "0 of the 1 replicas"),
        (OPEN, Servers().restart_primary(executed="u1:1-9"), "lacks some of its data"),
        (OPEN, Servers().restart_primary(terminating=True), "is stopping"),
        (RESTART, Servers().silence(2), "commits would wait"),
        (RESTART, Servers().change(2, terminating=True), "commits would wait"),
        (RESTART, Servers().without_primary().change(1, volume="deleted"), "last copy"),
        (on(0, guards.refuse_restart), Servers().silence(0), "has not handed over"),
        (on(0, guards.refuse_retirement), Servers(), "last copy"),
        (RETIRE, Servers().change(0, volume="deleted"), "last copy"),
        (DELETE, Servers().silence(1).silence(2), "no primary is seen"),
        (DELETE, Servers().change(0, volume="deleted"), "no primary is seen"),
    ],
)
def test_refused(guard, servers, why):
    assert why in guard(servers.group).why
