from collections import Counter
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.redis.cluster_state import group_by_shard
from plugins.module_utils.redis.topology import SLOT_COUNT, describe_slots, to_bits, to_ranges
from plugins.plugin_utils.redis.placement import choose_masters, first_masters

# For each shard, the hosts of its pods.
layouts = st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=3), min_size=3, max_size=6)


def slot_plan(nodes):
    return first_masters(group_by_shard(nodes))


def nodes_on(layout, zones=8):
    return [
        {"pod": f"{shard}-{n}", "id": f"{shard}-{n}", "ip": "", "shard": shard, "host": f"host{host}", "slots": []}
        | {"zone": f"zone{host % zones}"}
        for shard, hosts in enumerate(layout)
        for n, host in enumerate(hosts)
    ]


def crowding(places):
    return sorted(Counter(places).values(), reverse=True)


@given(st.integers(1, 100))
def test_every_slot_goes_to_one_shard_and_shares_differ_by_one_at_most(shards):
    plan = slot_plan(nodes_on([[shard % 3] for shard in range(shards)]))
    shares = [range(first, last + 1) for master in plan for first, last in master["slots"]]
    assert [slot for share in shares for slot in share] == list(range(SLOT_COUNT))
    assert max(map(len, shares)) - min(map(len, shares)) <= 1
    assert len({master["epoch"] for master in plan} - {0}) == shards


@given(layouts, st.integers(1, 4))
def test_no_other_choice_of_masters_is_more_even_over_zones(layout, zones):
    plan = slot_plan(nodes_on(layout, zones))
    chosen = [tuple(map(int, master["pod"].split("-"))) for master in plan]
    assert [shard for shard, _ in chosen] == list(range(len(layout)))
    best = min(crowding(host % zones for host in choice) for choice in product(*layout))
    assert crowding(layout[shard][n] % zones for shard, n in chosen) == best


def test_masters_spread_over_the_hosts_of_a_single_zone():
    candidates = [[{"zone": "a", "host": host} for host in hosts] for hosts in ("xy", "xz", "xy")]
    assert {master["host"] for master in choose_masters(candidates)} == set("xyz")


@given(layouts, st.data())
def test_an_interrupted_creation_keeps_the_masters_that_it_chose(layout, data):
    nodes = nodes_on(layout)
    done = [master for master in slot_plan(nodes) if data.draw(st.booleans())]
    slots = {master["pod"]: master["slots"] for master in done}
    resumed = slot_plan([node | {"slots": slots.get(node["pod"], [])} for node in nodes])
    assert all(master in resumed for master in done)


@given(st.sets(st.integers(0, 40) | st.integers(SLOT_COUNT - 5, SLOT_COUNT - 1)))
def test_ranges_hold_exactly_the_slots_that_went_in(slots):
    ranges = to_ranges(to_bits([slot, slot] for slot in slots))
    assert [slot for first, last in ranges for slot in range(first, last + 1)] == sorted(slots)


def test_slots_are_described_as_redis_writes_them():
    assert describe_slots(to_bits([[7, 7], [0, 2], [3, 5]])) == "0-5,7"
