"""Which replica of a Redis Cluster takes over on request, and that the operator does not move the master back."""

import pytest

from plugins.filter.redis_view import redis_view
from tests.unit.redis.runbook import health, steps
from tests.unit.redis.test_plan_and_health import fail_over, healthy_cluster
from tests.unit.redis.test_skipped_steps import edited

ASKED = {"to": ["c-shard-0-1"], "keep": ["c-shard-0-1", "c-shard-1-0", "c-shard-2-0"]}


def test_the_requested_master_stays_and_no_other_is_moved_to_make_up_for_it():
    assert steps(healthy_cluster(), failover=ASKED) == {"fail_over_on_request": ["c-shard-0-1"]}
    after = fail_over(healthy_cluster(), "c-shard-0-1")
    assert "spread_masters" in steps(after)
    assert not steps(after, failover=ASKED) and health(after, failover=ASKED)["ready"]


@pytest.mark.parametrize(
    "fault",
    [
        {"link_up": False},
        {"ready": False},
        {"leaving": True},
        {"gives_copies": False},
        {"volume": "deleted"},
        {"version": "8.9.0"},
    ],
    ids=str,
)
def test_a_replica_that_is_not_fit_to_lead_is_no_candidate(fault):
    view = redis_view(edited(n1=fault), True, failover=ASKED)
    assert [group["candidates"] for group in view["failover_groups"]] == [[], ["c-shard-1-1"], ["c-shard-2-1"]]
    assert not view["requested_replicas"]


def test_it_waits_while_keys_are_being_moved():
    assert "fail_over_on_request" not in steps(edited(n2={"open_slots": [6000]}), failover=ASKED)
