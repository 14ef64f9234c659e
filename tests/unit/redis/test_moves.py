from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.redis_moves import redis_slot_moves
from plugins.module_utils.redis.cluster_state import even_share
from plugins.module_utils.redis.topology import ALL_SLOTS, SLOT_COUNT, to_bits, to_ranges


def master(shard, slots, leaving=False):
    names = {"pod": f"pod-{shard}", "ip": "", "id": f"id-{shard}", "shard": shard}
    return names | {"slots": slots, "leaving": leaving}


def resized(old, new):
    return [master(n, [even_share(n, old)] if n < old else [], n >= new) for n in range(max(old, new))]


@st.composite
def clusters(draw):
    """Any ownership of slots, as edits of the spec in the middle of a move can leave it."""
    shards = draw(st.integers(1, 8))
    staying = draw(st.integers(1, shards))
    cuts = sorted(draw(st.sets(st.integers(1, SLOT_COUNT - 1), max_size=12)))
    masters = [master(shard, [], shard >= staying) for shard in range(shards)]
    for first, end in pairwise([0, *cuts, SLOT_COUNT]):
        masters[draw(st.integers(0, shards - 1))]["slots"].append([first, end - 1])
    return masters


def after(masters, moves, only=ALL_SLOTS):
    held = {entry["id"]: to_bits(entry["slots"]) for entry in masters}
    for move in moves:
        bits = to_bits(move["slots"]) & only
        assert not bits & ~held[move["source"]]
        held[move["source"]] ^= bits
        held[move["target"]] |= bits
    return [entry | {"slots": to_ranges(held[entry["id"]])} for entry in masters]


def count(entry):
    return to_bits(entry["slots"]).bit_count()


@given(clusters())
def test_the_shards_that_stay_end_even_and_then_nothing_moves(masters):
    done = after(masters, redis_slot_moves(masters)["moves"])
    sizes = [count(entry) for entry in done if not entry["leaving"]]
    assert sum(sizes) == SLOT_COUNT and max(sizes) - min(sizes) <= 1
    assert redis_slot_moves(done) == {"moves": [], "remaining": 0}


@given(clusters())
def test_no_even_result_needs_fewer_moves(masters):
    sizes = [count(entry) for entry in masters if not entry["leaving"]]
    base, odd = divmod(SLOT_COUNT, len(sizes))
    fewest = min(
        sum(max(0, base + (index in larger) - size) for index, size in enumerate(sizes))
        for larger in combinations(range(len(sizes)), odd)
    )
    plan = redis_slot_moves(masters)
    assert plan["remaining"] == sum(map(count, plan["moves"])) == fewest
    assert not {move["source"] for move in plan["moves"]} & {move["target"] for move in plan["moves"]}


@given(clusters())
def test_a_plan_cuts_at_most_one_range_for_each_shard(masters):
    done = after(masters, redis_slot_moves(masters)["moves"])
    assert sum(len(entry["slots"]) for entry in done) < sum(len(entry["slots"]) + 1 for entry in masters)


@given(clusters(), st.lists(st.lists(st.integers(0, SLOT_COUNT - 1), min_size=2, max_size=2).map(sorted)))
def test_after_any_part_of_a_plan_the_next_plan_is_the_rest(masters, part):
    moves, done = redis_slot_moves(masters)["moves"], to_bits(part)
    rest = [move | {"slots": left} for move in moves if (left := to_ranges(to_bits(move["slots"]) & ~done))]
    assert redis_slot_moves(after(masters, moves, done)[::-1])["moves"] == rest


@given(st.integers(3, 12), st.integers(3, 12), st.integers(0, SLOT_COUNT))
def test_putting_the_spec_back_midway_moves_no_more_than_has_moved(old, new, reached):
    masters = resized(old, new)
    moves, done = redis_slot_moves(masters)["moves"], (1 << reached) - 1
    back = [entry | {"leaving": entry["shard"] >= old} for entry in after(masters, moves, done)]
    assert redis_slot_moves(back)["remaining"] <= sum((to_bits(move["slots"]) & done).bit_count() for move in moves)


@pytest.mark.parametrize("shards", [4, 5, 6])
def test_growing_and_shrinking_again_restores_the_ranges(shards):
    grown = after(resized(3, shards), redis_slot_moves(resized(3, shards))["moves"])
    back = [entry | {"leaving": entry["shard"] >= 3} for entry in grown]
    assert [entry["slots"] for entry in after(back, redis_slot_moves(back)["moves"])[:3]] == [
        [even_share(shard, 3)] for shard in range(3)
    ]


def test_a_slot_that_two_masters_claim_or_none_does_causes_no_move():
    for slots in ([[8190, 16383]], [[8200, 16383]]):
        assert redis_slot_moves([master(0, [[0, 8191]]), master(1, slots)])["moves"] == []


def test_one_shard_must_stay():
    with pytest.raises(ValueError, match="no shard stays"):
        redis_slot_moves(resized(3, 0))
