"""Placing slots by their size, and what status says when they do not fit."""

import random

import pytest

from plugins.filter.redis_view import redis_view
from plugins.module_utils.redis.slot_plan import MIB, Memory, Usage, even_moves, place, slots_in
from plugins.module_utils.redis.topology import SLOT_COUNT
from tests.unit.redis import runbook
from tests.unit.redis.test_moves import after, count, resized
from tests.unit.redis.test_plan_and_health import healthy_cluster, with_full_views

CAPACITY = 100 * MIB
KIB = 1024


def spread(masters, mebibytes):
    """Each master's data, evenly over its slots."""
    return {
        slot: Usage(size * MIB // count(master))
        for master, size in zip(masters, mebibytes, strict=True)
        for slot in slots_in(master["slots"])
    }


def held(master, usage):
    return sum(usage[slot].size for slot in slots_in(master["slots"]) if slot in usage)


def placed(masters, usage, capacity=CAPACITY):
    return place(masters, {master["id"]: Memory(held(master, usage), capacity) for master in masters}, usage)


def settle(masters, usage):
    """Apply plans until nothing moves. Return the masters, and the last refusal."""
    for _ in range(10):
        if not (placement := placed(masters, usage)).moves:
            return masters, placement.refusal
        assert placement.refusal is None
        masters = after(masters, placement.moves)
    raise AssertionError("the slots never came to rest")


@pytest.mark.parametrize("seed", range(24))
def test_no_plan_overfills_a_master_moves_a_pinned_key_or_half_empties_a_shard(seed):
    chance = random.Random(seed)
    old, new = chance.sample(range(3, 7), 2)
    before = resized(old, new)
    usage = spread(before, [chance.randrange(5, 60) for _ in before])
    for slot in chance.sample(range(SLOT_COUNT), chance.randrange(4)):
        usage[slot] = Usage(chance.randrange(2, 40) * MIB, chance.choice([0, 2 * MIB]))
    pinned = chance.sample(range(SLOT_COUNT), chance.choice([0, 0, 2]))
    usage |= dict.fromkeys(pinned, Usage(KIB, blocker="Key 'big'"))

    done, refusal = settle(before, usage)
    for start, end in zip(before, done, strict=True):
        assert held(end, usage) <= max(held(start, usage), 0.9 * CAPACITY)
        assert all((slot in slots_in(start["slots"])) == (slot in slots_in(end["slots"])) for slot in pinned)
        assert len(end["slots"]) < 20
    if any(master["leaving"] and master["slots"] for master in done):
        assert refusal and done == before
    else:
        assert all(master["slots"] for master in done if not master["leaving"])
        assert bool(refusal) == bool(even_moves(done))


@pytest.mark.parametrize(("old", "new", "capacity"), [(6, 3, 230 * MIB), (6, 3, 0), (3, 4, CAPACITY)])
def test_even_shares_that_fit_are_the_plan(old, new, capacity):
    masters = resized(old, new)
    assert placed(masters, spread(masters, [100] * len(masters)), capacity).moves == even_moves(masters)


def test_a_shrink_that_would_not_fit_gives_the_figures_and_the_fix():
    masters = resized(6, 3)
    reason, message = placed(masters, spread(masters, [50] * 6)).refusal
    assert reason == "InsufficientMemory" and "spec.resources.limits.memory" in message
    assert message.startswith("The leaving shards hold 150.0 MiB, and the 3 that stay have room for 120.0 MiB")


def test_a_crowded_slot_goes_where_it_fits_or_is_named():
    masters = resized(4, 3)
    crowded = {12300: Usage(45 * MIB)}  # By numbers of slots, it would go to the first shard.
    done, refusal = settle(masters, spread(masters, [60, 60, 30, 3]) | crowded)
    assert 12300 in slots_in(done[2]["slots"]) and not refusal and not done[3]["slots"]
    message = placed(masters, spread(masters, [60, 60, 60, 3]) | crowded).refusal.message
    assert message.startswith("Slot 12300 of pod-3 needs 45.0 MiB on one shard")


def test_a_full_shard_takes_nothing_and_the_others_more_than_their_share():
    masters = resized(4, 3)
    done, refusal = settle(masters, spread(masters, [95, 30, 30, 30]))
    assert done[0] == masters[0] and not done[3]["slots"] and "pod-0 has no room" in refusal.message


def test_an_empty_shard_can_always_leave():
    masters = resized(4, 3)
    assert not settle(masters, spread(masters, [99, 99, 99, 0]))[0][3]["slots"]


def test_a_shrink_that_has_begun_may_use_half_of_the_reserve():
    masters = resized(4, 3)
    assert placed(masters, spread(masters, [85, 85, 85, 21])).refusal
    begun = after(masters, even_moves(masters)[:1])
    assert not placed(begun, spread(begun, [85, 85, 85, 21])).refusal


def test_growth_skips_a_key_that_cannot_move_and_a_shrink_names_it():
    usage = {5460: Usage(KIB, blocker="Key 'a'"), 16383: Usage(KIB, blocker="Key 'b'")}
    done, refusal = settle(resized(3, 4), usage)
    assert [count(master) for master in done] == [4096] * 4 and not refusal
    assert placed(resized(4, 3), usage).refusal == ("KeyCannotMove", "Key 'b'")


def test_room_allows_for_the_replication_backlog():
    assert Memory(10 * MIB, 50 * MIB, backlog_left=10 * MIB).room(0) == 30 * MIB
    assert Memory(2 * MIB, 8 * MIB, backlog_left=10 * MIB).room(0) == 2 * MIB


@pytest.mark.parametrize("leaving", [True, False])
def test_a_refusal_stalls_only_a_change_of_the_shards_and_never_blocks_backups(leaving):
    nodes = [node | {"leaving": leaving and node["shard"] == 2} for node in healthy_cluster()]
    nodes[0]["slots"], nodes[2]["slots"] = [[0, 99]], [[100, 10921]]
    refusal = {"reason": "KeyCannotMove", "message": "Key 'b'."}
    health = runbook.health(with_full_views(nodes), reshard_refusal=refusal)
    assert (health["stalled"], health["ready"]) == (leaving, not leaving)
    assert health["message"].endswith("Key 'b'.") and health["status"]["slotsToMove"] is None


def test_a_slot_that_is_open_and_has_no_owner_is_repaired():
    nodes = healthy_cluster()
    seen = with_full_views(nodes)
    seen[0] |= {"slots": [[1, nodes[0]["slots"][0][1]]], "open_slots": [0]}
    assert redis_view(seen, True)["has_interrupted_move"]
    seen[0] |= {"slots": [[2, nodes[0]["slots"][0][1]]]}
    assert not redis_view(seen, True)["has_interrupted_move"]
