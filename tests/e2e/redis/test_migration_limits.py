"""Slot moves at the limits of memory and key size, against real servers. Every test ends by reading all values back."""

import contextlib
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
from redis.crc import key_slot

from tests.e2e.redis.test_migration import OLD, REDIS, VALKEY, SharedCluster, methods, open_slot, setting
from tests.support import redis_modules
from tests.support.redis_traffic_servers import Servers
from tests.support.waiting import eventually

MIB = 1 << 20
VALUE = bytes(range(250)) * 32
POLICIES = ["noeviction", "allkeys-lru", "volatile-ttl"]
FILL = "for i = 1, ARGV[3] do redis.call(ARGV[1], KEYS[1], ARGV[2] * 1e6 + i, ARGV[2] * 1e6 + i) end"


@pytest.fixture(scope="module", params=[OLD, REDIS, VALKEY], ids="-".join)
def shared(request):
    with SharedCluster(request.param) as shared:
        yield shared


@pytest.fixture
def local(shared, request, tmp_path_factory):
    """Servers on which the test's keys are deleted afterwards, and no key may have been evicted."""
    local, failures = shared.take(tmp_path_factory), request.session.testsfailed
    before = dict(local.data)
    yield local
    if request.session.testsfailed == failures:
        local.assert_whole()
        assert [info(server)["evicted_keys"] for server in local.servers.all] == ["0"] * len(local.servers.all)
        with local.servers.client() as client:
            client.delete(*local.data.keys() - before.keys() or ["none"])
        for server in local.servers.masters():
            server("FUNCTION", "FLUSH")
        local.data, shared.local = before, local


def info(server):
    return dict(line.split(":", 1) for line in server("INFO").decode().splitlines() if ":" in line)


def used(server):
    memory = info(server)
    return int(memory["used_memory"]) - int(memory["mem_not_counted_for_evict"])


@contextlib.contextmanager
def room(server, size, policy="allkeys-lru"):
    """Sets maxmemory to `size` more than the server uses. Its backlog is kept small, so that it does not count."""
    with setting(server, "repl-backlog-size", 16384):
        eventually(lambda: info(server)["lazyfree_pending_objects"] == "0", 30, interval=0.1)
        eventually(lambda: int(info(server)["mem_clients_normal"]) < MIB // 2, 30, interval=0.1)
        eventually(lambda: int(info(server)["mem_replication_backlog"]) < MIB // 2, 30, interval=0.1)
        with setting(server, "maxmemory-policy", policy), setting(server, "maxmemory", used(server) + size):
            yield


def crowd(local, prefix, count):
    keys = [prefix + b":%d" % number for number in range(count)]
    local.write(dict.fromkeys(keys, VALUE))
    with local.servers.client() as client, client.pipeline() as pipeline:
        for key in keys:
            pipeline.expire(key, 86400)
        pipeline.execute()
    return keys


def fill(server, command, key, count):
    for part in range(count // 20_000):
        server("EVAL", FILL, 1, key, command, part, 20_000)


def plan(local, leaving=(), **arguments):
    return local.servers.module("redis_plan_moves", nodes=local.servers.shards(leaving), **arguments)


def reshard(local, leaving=(), **arguments):
    """Plan and move as the role does, until nothing moves. Return the final refusal, if any."""
    for _ in range(20):
        planned = plan(local, leaving, **arguments)
        if not planned["moves"]:
            return planned["refusal"]
        moved = local.servers.module("redis_move_slots", moves=planned["moves"], seconds=60, **arguments)
        assert moved.get("moved"), moved
    raise AssertionError("the slots never came to rest")


@contextlib.contextmanager
def counting(local, keys):
    """A client increments counters in a loop. Each answer must be one more than the last, wherever the key is."""
    counts, stop = dict.fromkeys(keys, 0), threading.Event()
    local.write(counts)

    def count():
        with local.servers.client() as client:
            for key in itertools.islice(itertools.cycle(keys), 1_000_000):
                if stop.is_set():
                    return
                with contextlib.suppress(redis.exceptions.ClusterError):  # redirected too often, and not run
                    assert client.incr(key) == counts[key] + 1
                    counts[key] += 1

    with ThreadPoolExecutor() as pool:
        client = pool.submit(count)
        try:
            yield
        finally:
            stop.set()
        client.result()
    assert min(counts.values()) > 0
    local.data |= {key: b"%d" % count for key, count in counts.items()}


def test_a_crowded_slot_that_does_not_fit_stays(local):
    slot, keys, source, target = local.new_slot()
    crowd(local, keys[0], 1000)
    for method, policy in itertools.product(methods(local), POLICIES):
        with room(target, 6 * MIB, policy):
            result = local.move(source, target, [[slot - 20, slot + 20]], method=method)
        assert result["refusal"]["reason"] == "InsufficientMemory" and f"slot {slot} " in result["refusal"]["message"]
        assert local.owner(slot) is source and local.owner(slot - 1) is target
        assert local.servers.agree(local.servers.masters())
        eventually(local.servers.agree, 30, interval=0.05)
    assert local.move(target, source, [[slot - 20, slot - 1]]).get("moved") == 20


def test_a_big_key_among_more_keys_than_are_listed_is_named_before_anything_blocks(local):
    slot, keys, source, target = local.new_slot()
    local.write({keys[0] + b":%d" % number: b"x" for number in range(25_000)})
    big = keys[0] + b":big"
    for command in ("HSET", "SADD", "ZADD"):
        fill(source, command, big, 400_000)
        with setting(source, "cluster-node-timeout", 1000):
            source("CONFIG", "RESETSTAT")
            refusal = local.move(source, target, [[slot, slot]], method="classic")["refusal"]
        assert refusal["reason"] == "KeyCannotMove" and repr(big)[1:] in refusal["message"]
        assert b"cmdstat_migrate" not in source("INFO", "commandstats")
        if command != "ZADD":
            source("UNLINK", big)
    # Atomic migration sends it in pieces. Classic migration may, with the default timeout.
    with setting(source, "cluster-node-timeout", 5000 if local.kind == OLD else 1000):
        assert local.move(source, target, [[slot, slot]]).get("moved") == 1
    assert target("ZCARD", big) == 400_000 and target("UNLINK", big)


def test_a_value_that_the_target_would_not_accept_is_named(local):
    slot, keys, source, target = local.new_slot()
    local.write({keys[0]: VALUE * 300})
    with setting(target, "proto-max-bulk-len", MIB):
        refusal = local.move(source, target, [[slot, slot]], method="classic")["refusal"]
    assert repr(keys[0])[1:] in refusal["message"] and "proto-max-bulk-len" in refusal["message"]


@pytest.mark.parametrize("policy", POLICIES[:2])
def test_a_half_moved_slot_that_does_not_fit_is_rolled_back_under_traffic(local, policy):
    slot, keys, source, _ = local.new_slot()
    target = local.servers.all[3]  # It has a replica, as the source has.
    assert "moved" in local.move(source, target, [[0, 0]])  # redis-py follows no ASK to a master without slots.
    crowded = crowd(local, keys[0], 800)
    counters = [keys[0] + b":count:%d" % number for number in range(20)]
    with counting(local, counters):
        open_slot(slot, source, target)
        local.migrate(source, target, crowded[:200] + counters[:10])
        local.migrate(source, target, keys[1:2], "COPY")
        local.write({keys[1]: b"newer than the copy"})
        with room(target, 2 * MIB, policy):
            result = local.repair()
    assert (result.get("repaired"), result.get("taken_back")) == (1, 1), result
    assert local.owner(slot) is source and source("TTL", crowded[0]) > 0
    eventually(lambda: local.servers.all[4]("DBSIZE") == source("DBSIZE"), 30, interval=0.05)


def test_a_half_moved_slot_with_a_big_key_is_rolled_back(local):
    slot, keys, source, target = local.new_slot()
    fill(source, "HSET", keys[0] + b":big", 400_000)
    open_slot(slot, source, target)
    local.migrate(source, target, keys[:5])
    with setting(source, "cluster-node-timeout", 1000):
        assert local.repair().get("taken_back") == 1
    assert source("HLEN", keys[0] + b":big") == 400_000 and source("UNLINK", keys[0] + b":big")


@pytest.mark.parametrize("claimed", [False, True])
def test_an_interrupted_rollback_is_repaired(local, claimed):
    slot, keys, source, target = local.new_slot()
    open_slot(slot, source, target)
    local.migrate(source, target, keys[:5])
    target("CLUSTER", "SETSLOT", slot, "STABLE")
    source("CLUSTER", "DELSLOTS", slot)
    source("CLUSTER", "SETSLOT", slot, "NODE", target.id)
    if claimed:
        for state in (("IMPORTING", source.id), ("NODE", target.id), ("MIGRATING", source.id)):
            target("CLUSTER", "SETSLOT", slot, *state)
    assert (result := local.repair()).get("repaired") == 1, result
    assert local.owner(slot) is source


def test_a_slot_that_fits_on_neither_end_stays_open_and_says_so(local):
    slot, keys, source, target = local.new_slot()
    crowded = crowd(local, keys[0], 800)
    open_slot(slot, source, target)
    local.migrate(source, target, crowded[:400])
    with room(source, 2 * MIB), room(target, 2 * MIB):
        assert "neither can take the other's" in local.repair()["msg"]
    assert local.repair().get("repaired") == 1


def test_a_batch_is_rolled_back_when_the_target_fills_up_meanwhile(local):
    slot, keys, source, target = local.new_slot()
    crowd(local, keys[0], 1500)
    for method in methods(local):
        with ThreadPoolExecutor() as pool, room(target, 100 * MIB), contextlib.ExitStack() as stack:
            # The move is paused after its check. Lowering maxmemory then has the same effect as clients filling the
            # target.
            if method == "classic":
                target("CLIENT", "PAUSE", 20_000, "WRITE")
            else:
                stack.enter_context(setting(source, "rdb-key-save-delay", 2000))
            receiving = used(target) + MIB // 2
            move = pool.submit(local.move, source, target, [[slot, slot]], method=method)
            if method == "classic":
                eventually(lambda: info(target)["blocked_clients"] != "0", 30, interval=0.005)
            else:
                eventually(lambda receiving=receiving: used(target) > receiving, 30, interval=0.005)
            target("CONFIG", "SET", "maxmemory", used(target) + 8 * MIB)
            target("CLIENT", "UNPAUSE")
            result = move.result()
        assert result.get("moved") == 0 and "filled up" in result["refusal"]["message"], result
        assert local.owner(slot) is source
        eventually(local.servers.agree, 30, interval=0.05)


def library(name, function, result):
    return f"#!lua name={name}\nredis.register_function('{function}', function() return {result} end)"


def test_functions_precede_their_keys_and_differing_ones_stop_the_move(local):
    for number, method in enumerate(methods(local)):
        slot, keys, source, target = local.new_slot()
        source("FUNCTION", "LOAD", library(f"only{number}", f"one{number}", 1))
        assert local.move(source, target, [[slot, slot]], method=method).get("moved") == 1
        assert target("FCALL", f"one{number}", 1, keys[0]) == 1
    target("FUNCTION", "LOAD", "REPLACE", library("only0", "one0", 2))
    assert "library only0 differs" in local.move(target, source, [[slot, slot]])["refusal"]["message"]
    assert plan(local)["refusal"]["reason"] == "DefinitionsDiffer"
    target("FUNCTION", "DELETE", "only0")
    open_slot(slot, target, source)
    target("FUNCTION", "LOAD", library("late", "two", 2))
    assert local.repair().get("repaired") == 1 and source("FCALL", "two", 1, keys[0]) == 2


def test_growth_and_a_shrink_place_slots_by_what_they_hold(local):
    servers, (first, second, third, fourth) = local.servers, local.servers.all[:4]
    tags = (b"{%d}" % number for number in itertools.count())
    pinned, crowded = itertools.islice((tag for tag in tags if 4200 < key_slot(tag) < 5400), 2)
    fill(first, "HSET", pinned, 400_000)
    crowd(local, crowded, 800)
    with setting(first, "cluster-node-timeout", 1000):
        assert reshard(local, method="classic") is None
    assert local.owner(key_slot(pinned)) is first and local.owner(key_slot(crowded)) is fourth
    assert {sum(last - start + 1 for start, last in master.slots()) for master in servers.masters()} == {4096}
    first("UNLINK", pinned)

    with room(first, 4 * MIB), room(second, 4 * MIB):
        with room(third, 4 * MIB):
            before = fourth.slots()
            assert f"Slot {key_slot(crowded)} of " in reshard(local, [fourth])["message"] and fourth.slots() == before
        with room(third, 12 * MIB):
            assert reshard(local, [fourth]) is None
    assert local.owner(key_slot(crowded)) is third and not fourth.slots()


@pytest.mark.parametrize("kind", [OLD, REDIS], ids="-".join)
def test_search_indexes_and_compaction_rules_are_never_left_behind(kind, tmp_path):
    """With stand-ins for the modules."""
    modules = redis_modules.build(tmp_path)
    with Servers(*kind, tmp_path, **{"enable-module-command": "yes"}) as servers:
        source, target = servers.all[0], servers.all[3]
        for server, name in itertools.product(servers.all, ("search", "series")):
            server("MODULE", "LOAD", str(modules[name]))
        for server in servers.all[:3]:
            server("FT.CREATE", "products")
        source("TS.CREATE", "{b}plain")
        source("TS.CREATE", "{b}ruled")
        source("TS.CREATERULE", "{b}ruled")
        moves = [{"source": source.id, "target": target.id, "slots": [[3300, 3300]]}]
        refusal = servers.module("redis_plan_moves", nodes=servers.shards(), method="classic")["refusal"]
        assert "lacks the search indexes products" in refusal["message"]
        assert servers.module("redis_move_slots", moves=moves, method="classic")["refusal"] == refusal
        if kind == OLD:
            target("FT.CREATE", "products")
        refusal = servers.module("redis_move_slots", moves=moves)["refusal"]
        assert "'{b}ruled'" in refusal["message"] and "compaction rules" in refusal["message"]
        source("DEL", "{b}ruled")
        assert servers.module("redis_move_slots", moves=moves).get("moved") == 1
        assert target("FT._LIST") == [b"products"] and target("TS.INFO", "{b}plain") == [b"rules", []]


@pytest.mark.parametrize("shared", [OLD], indirect=True, ids="-".join)
def test_announcing_a_batch_of_slots_evicts_nothing(local):
    """The new owner queues a message to every node for each slot, and those count toward maxmemory."""
    source, target = local.owner(9000), local.owner(12000)
    with room(target, MIB):
        assert local.move(source, target, [[8000, 8511]], seconds=60).get("moved") == 512
