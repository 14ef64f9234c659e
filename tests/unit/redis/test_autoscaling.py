"""The planner of spec.autoscaling, on simulated clusters."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.redis_view import redis_view
from plugins.plugin_utils import sizes
from plugins.plugin_utils.redis.shard_count import MARGIN, RETRY_SECONDS, Facts, plan
from tests.unit.redis.runbook import due, health
from tests.unit.redis.test_plan_and_health import healthy_cluster

CAPACITY = 10**9
SETTINGS = {"minShards": 3, "maxShards": 12, "memoryPercent": 75, "cooldown": "5m", "scaleInAfter": "1h"}
REFUSAL = {"reason": "KeyCannotMove", "message": "The key big is too large."}
SHARES = st.lists(st.integers(0, 1000).map(lambda each: each / 1000), min_size=3, max_size=12)


class Cluster:
    """The record and the spec, from run to run. `run` takes the share of maxmemory that each master uses."""

    def __init__(self, shards=3, **settings):
        self.spec = {"shards": shards, "autoscaling": SETTINGS | settings}
        self.record = {}

    @property
    def wanted(self):
        return sizes.shard_count(self.spec, self.record)

    def run(self, shares, now=0, policy="noeviction", capacity=CAPACITY, **facts):
        common = {"slots": [[0, 1]], "capacity": capacity, "eviction_policy": policy}
        masters = [
            common | {"pod": f"m{index}", "usage": {"memory": round(share * CAPACITY)}}
            for index, share in enumerate(shares)
        ]
        usual = {"is_steady": len(shares) == self.wanted, "is_blocked": False, "refusal": None}
        self.plan = plan(self.spec, self.record, Facts(masters=masters, now=now, **usual | facts))
        self.record = self.record | {"autoscaling": (self.plan["proposal"] or self.plan)["record"]}
        return (self.plan["proposal"] or self.plan["notice"]["condition"])["reason"]


@pytest.mark.parametrize(("share", "shards"), [(0.74, 3), (0.75, 4), (0.85, 5), (1.0, 5)])
def test_enough_shards_are_added_at_once(share, shards):
    cluster = Cluster()
    cluster.run([share] * 3)
    assert cluster.wanted == shards


def test_the_cooldown_starts_when_a_change_has_ended():
    cluster = Cluster()
    assert cluster.run([0.76] * 3) == "Autoscaled"
    assert cluster.run([0.9] * 4, now=900, is_steady=False) == "Scaling"
    assert cluster.run([0.9] * 4, now=1000) == "CoolingDown" and cluster.plan["notice"]["timers"] == [300]
    assert cluster.run([0.9] * 4, now=1300) == "Autoscaled"


def test_a_peak_starts_the_wait_for_a_removal_again():
    cluster = Cluster(5)
    assert cluster.run([0.3] * 5) == "WaitingToScaleIn" and cluster.plan["notice"]["timers"] == [3600]
    assert cluster.run([0.3] * 4 + [0.4], now=3000) == "WithinLimits"
    assert cluster.run([0.2] * 5, now=3700) == "WaitingToScaleIn"
    assert cluster.run([0.2] * 5, now=7300) == "Autoscaled" and cluster.wanted == 4
    assert cluster.run([0.25] * 4, now=7400) == "WaitingToScaleIn" and cluster.plan["notice"]["timers"] == [300]


def test_one_large_key_adds_no_shards():
    assert Cluster().run([0.9, 0.05, 0.05]) == "UnevenData"


def test_an_edit_of_the_spec_wins_once_and_the_old_choice_does_not_return():
    cluster = Cluster()
    cluster.run([1.0] * 3)
    for edit, wanted in [({"shards": 7}, 7), ({"shards": 3}, 3), ({"shards": 50}, 12)]:
        cluster.spec |= edit
        assert cluster.wanted == wanted and cluster.run([0.5] * 5) == "Scaling"
    assert "spec.shards (50) is above" in cluster.plan["notice"]["condition"]["message"]
    for most in (6, 12):
        cluster.spec["autoscaling"]["maxShards"] = most
        cluster.run([0.5] * 5)
        assert cluster.wanted == 6


def test_turning_it_on_removes_no_shard_and_turning_it_off_returns_to_the_spec():
    record = {"settled": {"shards": 6}}
    assert sizes.shard_count({"shards": 3, "autoscaling": SETTINGS}, record) == 6
    record["autoscaling"] = {"shards": 6, "specShards": 3}
    assert sizes.with_chosen_sizes({"spec": {"shards": 3}}, record)["spec"]["shards"] == 3


def test_a_refused_removal_is_called_off_and_not_tried_again_soon():
    cluster = Cluster(4, scaleInAfter="0s")
    assert cluster.run([0.1] * 4) == "Autoscaled"
    assert cluster.run([0.1] * 4, refusal=REFUSAL) == "ScalingCalledOff" and cluster.wanted == 4
    assert cluster.run([0.1] * 4, now=RETRY_SECONDS - 1000) == "ScaleInRefused"
    assert cluster.run([0.1] * 4, now=RETRY_SECONDS) == "Autoscaled"


def test_an_edit_of_the_spec_ends_the_wait_after_a_refusal():
    cluster = Cluster(5, scaleInAfter="0s", cooldown="0s")
    cluster.record = {"autoscaling": {"shards": 4, "specShards": 5, "refused": {"reason": "KeyCannotMove", "time": 0}}}
    assert cluster.run([0.1] * 4) == "ScaleInRefused"
    cluster.spec["shards"] = 4
    assert cluster.run([0.1] * 4) == "Autoscaled"


def test_a_refused_removal_that_the_maximum_demands_is_left_to_a_person():
    cluster = Cluster(4, maxShards=3)
    cluster.run([0.7] * 4, refusal=REFUSAL)
    assert cluster.plan["proposal"] is None


def test_a_removal_that_a_hook_blocks_does_not_keep_a_filling_cluster_from_growing():
    cluster = Cluster(4, scaleInAfter="0s", cooldown="0s")
    cluster.run([0.1] * 4)
    assert cluster.run([0.1] * 4, is_blocked=True) == "Scaling"
    assert cluster.run([0.8] * 4, is_blocked=True) == "ScalingCalledOff"
    assert cluster.run([0.8] * 4) == "Autoscaled" and cluster.wanted == 6


@given(SHARES, st.sampled_from(["allkeys-lru", "volatile-ttl", None]))
def test_a_cache_or_a_server_without_a_limit_is_never_scaled(shares, policy):
    cluster = Cluster(len(shares), scaleInAfter="0s")
    reason = cluster.run(shares, policy=policy) if policy else cluster.run(shares, capacity=0)
    assert reason == ("EvictsKeys" if policy else "NoMemoryLimit") and cluster.wanted == len(shares)


@given(st.lists(st.tuples(st.floats(0, 12), st.integers(1, 4000)), max_size=40), st.integers(3, 6), st.integers(6, 12))
def test_any_load_keeps_the_bounds_and_the_cooldown(history, fewest, most):
    cluster, now, changed = Cluster(minShards=fewest, maxShards=most), 0, -300
    for total, wait in history:
        now, count = now + wait, cluster.wanted
        if cluster.run([min(total / count, 1)] * count, now) == "Autoscaled":
            assert now >= changed + 300 and cluster.wanted >= count - 1
            changed = now
        assert fewest <= cluster.wanted <= most


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("skew", [0, 1, 8])
def test_data_that_does_not_change_never_turns_the_direction(seed, skew):
    chance = random.Random(seed)
    for _ in range(20):
        weights, start = [chance.random() ** skew for _ in range(60)], chance.randint(3, 12)
        scale = chance.uniform(0, start) / sum(weights)
        assert len(directions_taken([weight * scale for weight in weights], start, chance.randint(20, 85))) <= 1


def directions_taken(slots, start, percent):
    """The slots have these sizes. They move as real ones do: from the shards that have most, or off the last shard."""
    shards = [slots[index::start] for index in range(start)]
    cluster, directions = Cluster(start, memoryPercent=percent), set()
    for now in range(0, 30 * 4000, 4000):
        cluster.run([sum(shard) for shard in shards], now)
        if cluster.wanted > len(shards):
            directions.add("out")
            shards += [[] for _ in range(cluster.wanted - len(shards))]
            while len(max(shards, key=len)) > len(min(shards, key=len)) + 1:
                min(shards, key=len).append(max(shards, key=len).pop())
        elif cluster.wanted < len(shards):
            directions.add("in")
            for slot in shards.pop():
                min(shards, key=len).append(slot)
    return directions


@given(SHARES, st.data())
def test_the_check_notices_whatever_would_change_the_decision(shares, data):
    """Apart from a fall of less than MARGIN, and a rise of as little while the data is uneven."""
    cluster = Cluster(len(shares))
    reason = cluster.run(shares)
    if cluster.plan["proposal"]:
        return
    ranges = list(cluster.plan["ranges"].values())
    assert all(low <= round(share * CAPACITY) < high for share, (low, high) in zip(shares, ranges, strict=True))
    later = [data.draw(st.integers(low, min(high - 1, CAPACITY))) / CAPACITY for low, high in ranges]
    is_near = any(0 <= max(shares) - limit < MARGIN for limit in (0.375, 0.75))
    is_near |= reason == "UnevenData" and sum(shares) / len(shares) > 0.375 - MARGIN
    assert cluster.run(later) == reason or is_near or {reason, cluster.run(later)} == {"AtMaxShards", "UnevenData"}


def full_cluster():
    usage = {"usage": {"memory": 80}, "capacity": 100, "eviction_policy": "noeviction"}
    inputs = {"spec": {"shards": 3, "autoscaling": SETTINGS}, "record": {}, "is_blocked": False, "now": 0}
    return [node | usage for node in healthy_cluster()], inputs


def test_the_runbook_scales_only_a_cluster_with_nothing_else_to_do():
    nodes, inputs = full_cluster()
    assert list(due(redis_view(nodes, True, autoscaling=inputs))) == ["autoscale"]
    assert health(nodes, autoscaling=inputs)["reason"] == "Autoscaling"
    for options in ({"spec_valid": False}, {"restore": "loading"}):
        assert "autoscale" not in due(redis_view(nodes, True, autoscaling=inputs, **options))
    for change in ({"outdated": True}, {"link_up": False}, {"leaving": True}):
        assert "autoscale" not in due(redis_view([*nodes[:-1], nodes[-1] | change], True, autoscaling=inputs))


def test_the_scale_subresource_selects_one_pod_of_each_shard_even_if_its_master_is_down():
    nodes = healthy_cluster()
    nodes[0] |= {"reachable": False, "ready": False, "error": "down"}
    status = health(nodes)["status"]
    assert status["selector"].endswith("pod-name in (c-shard-0-0,c-shard-1-0,c-shard-2-0)")
    assert status["currentShards"] == 3
