"""A change of `shards` must evict no key and break no client.

Otherwise it is refused, and the cluster keeps serving.
"""

import re

import pytest

from tests.support.cluster import condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

SMALL = {"replicasPerShard": 0}
KINDS = [("redis", "7.4.7"), ("redis", "8.8.0"), ("valkey", "9.1.0")]
VALUE = "x" * 8000
TAGS = ["{b}", "{c}", "{d}", "{a}"]  # slots 3300, 7365, 11298 and 15495: one on each of four shards
FILL = "for i = 1, 50000 do redis.call('HSET', KEYS[1], ARGV[1] * 50000 + i, i) end"


def library(name, result):
    return f"#!lua name={name}\nredis.register_function('{name}', function() return {result} end)"


def counter(store, section, name):
    """Added up over the masters."""
    return sum(int(re.search(rf"{name}:(\d+)", store.cli(pod, "info", section))[1]) for pod in store.masters())


def slots(store):
    return [shard["slots"] for shard in store.status()["shards"]]


def assert_values(store, data):
    """A few at a time, since a reply counts toward maxmemory, and a long one would itself evict keys."""
    keys = list(data)
    for part in (keys[start : start + 700] for start in range(0, len(keys), 700)):
        assert store.ask(read=part)["values"] == [data[key] for key in part]


@pytest.mark.parametrize(("engine", "version"), KINDS)
def test_a_crowded_slot_is_refused_or_placed_and_functions_follow_their_keys(create, engine, version):
    config = {"maxmemory": "30mb", "maxmemory-policy": "noeviction" if version == "8.8.0" else "allkeys-lru"}
    store = create(engine + version[0], engine=engine, version=version, shards=4, config=config, **SMALL)
    data = {f"{tag}:{number}": VALUE for tag in TAGS for number in range(2000 if tag == "{a}" else 1750)}
    store.ask(write=data)
    for master in store.masters():
        store.cli(master, "function", "load", library("everywhere", 1))
    store.cli(store.masters()[3], "function", "load", library("leaving", 2))
    before = slots(store)

    store.edit(shards=3)
    assert "Slot 15495 of " in store.message("Stalled", reason="InsufficientMemory")
    assert slots(store) == before and "slotsToMove" not in store.status()
    assert condition(store.namespace.get(store.resource), "Available")["status"] == "True"
    store.edit(shards=4)
    store.wait_for()

    # By numbers of slots it would go to the third shard. Only the second has room for it now.
    freed = [key for key in data if key.startswith("{c}")]
    store.cli(store.masters()[1], "del", *freed)
    data = {key: value for key, value in data.items() if not key.startswith("{c}")}
    store.edit(shards=3)
    store.wait_for(timeout=300)
    assert counter(store, "stats", "evicted_keys") == 0
    data |= (later := {f"later:{number}": VALUE for number in range(200)})
    store.assert_whole(write=later)
    assert store.cli(store.masters()[1], "exists", "{a}:0") == "1"
    assert store.cli(store.masters()[1], "fcall", "leaving", 1, "{a}") == "2"

    store.edit(shards=4)
    store.wait_for(timeout=300)
    assert [store.cli(master, "fcall", "everywhere", 0) for master in store.masters()] == ["1"] * 4
    assert_values(store, data)
    assert counter(store, "stats", "evicted_keys") == 0
    store.remove()


@pytest.fixture(scope="module")
def store(create):
    return create("classic", version="7.4.7", shards=4, config={"cluster-node-timeout": 1000}, **SMALL)


def test_a_big_key_is_named_before_anything_blocks(store):
    for part in range(10):
        store.cli(store.masters()[3], "eval", FILL, 1, "{a}big", part)
    before = store.nodes(), slots(store)
    store.edit(shards=3)
    assert "Key '{a}big' on classic-shard-3-0 is a hash" in store.message("Stalled", reason="KeyCannotMove")
    assert (store.nodes(), slots(store)) == before
    store.edit(shards=4)
    store.wait_for()
    store.assert_whole()
    assert store.cli(store.masters()[3], "unlink", "{a}big") == "1"


def test_a_move_that_was_left_open_on_a_full_master_is_rolled_back(store, operator):
    """The first release could leave this state, and reverting `shards` did not fix it."""
    store.edit(config={"maxmemory": "30mb"})
    store.wait_for()
    nodes, (target, *_, source) = store.nodes(), store.masters()
    data = {f"{tag}:{number}": VALUE for tag in ("{a}", "{b}") for number in range(2000)}
    store.ask(write=data)
    with operator.away():
        store.cli(target, "cluster", "setslot", 15495, "importing", nodes[source]["id"])
        store.cli(source, "cluster", "setslot", 15495, "migrating", nodes[target]["id"])
        address = store.namespace.get(f"pod/{target}")["status"]["podIP"]
        login = ("auth2", "default", store.secret("auth", "password"))
        assert "OOM" in store.cli(source, "migrate", address, 6379, "", 0, 5000, *login, "keys", *list(data)[:2000])
    eventually(
        lambda: store.messages("SlotsRepaired") == ["Repaired 1 open slots, 1 of them by rolling the move back."]
    )
    store.wait_for()
    store.assert_whole(write={f"{{b}}later:{number}": VALUE for number in range(200)})
    assert_values(store, data)


def test_a_shard_that_is_served_empty_gets_the_functions(store):
    for master in store.masters():
        store.cli(master, "function", "load", library("everywhere", 1))
    store.delete_pods("classic-shard-1-0", volumes=True, grace=0)
    consent = re.search(r"rolecall.dev/accept-data-loss=\w+", store.message("Stalled", reason="SlotsLost"))[0]
    store.namespace.kubectl("annotate", store.resource, consent)
    store.settle()
    assert store.cli("classic-shard-1-0", "fcall", "everywhere", 1, "{c}") == "1"
    store.remove()
