"""redis_move_slots and redis_repair_slots against real servers. Every test ends by reading all values back."""

import contextlib
import itertools
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis.crc import key_slot

from plugins.filter.redis_moves import redis_slot_moves
from tests.support.redis_traffic_client import Writer
from tests.support.redis_traffic_servers import OPERATOR, PASSWORD, Servers, signal_all
from tests.support.waiting import eventually

OLD, REDIS, VALKEY = ("redis", "7.4.7"), ("redis", "8.8.0"), ("valkey", "9.1.0")
TAGS = {slot: tag for number in range(200) if 100 < (slot := key_slot(tag := b"{%d}" % number)) < 4000}


class LocalCluster:
    """Three masters with slots and one without. The first and the last have a replica."""

    def __init__(self, servers, kind):
        self.servers, self.kind = servers, kind
        self.data = {}
        self._tags = iter(TAGS.values())
        self.write({b"key:%d" % n: b"value %d" % n for n in range(3000)})
        self.write({b"\xff\xfe\r\n\0%d" % n: b"\x80%d" % n for n in range(300)})

    def write(self, data):
        with self.servers.client() as client:
            client.mset_nonatomic(data)
        self.data |= data

    def owner(self, slot):
        return next(server for server in self.servers.all if any(a <= slot <= b for a, b in server.slots()))

    def new_slot(self):
        """A slot that no other test has used, ten keys in it, its owner and another master with slots."""
        tag = next(self._tags)
        keys = [tag + b"\xff%d" % number for number in range(10)]
        self.write(dict.fromkeys(keys, b"first"))
        source = self.owner(key_slot(tag))
        return key_slot(tag), keys, source, self.owner(9000)

    def migrate(self, source, target, keys, *options):
        source("MIGRATE", target.ip, target.port, "", 0, 5000, *options, "AUTH", PASSWORD, "KEYS", *keys)

    def move(self, source, target, slots, **arguments):
        moves = [{"source": source.id, "target": target.id, "slots": slots}]
        return self.servers.module("redis_move_slots", moves=moves, **arguments)

    def repair(self, **arguments):
        return self.servers.module("redis_repair_slots", **arguments)

    def start_atomic(self, source, target, slot):
        if self.kind == REDIS:
            target("CLUSTER", "MIGRATION", "IMPORT", slot, slot)
        else:
            source("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", target.id)

    def assert_whole(self):
        eventually(self.servers.settled, 30, interval=0.05)
        with self.servers.client() as client:
            assert client.mget_nonatomic(list(self.data)) == list(self.data.values())


class SharedCluster(contextlib.ExitStack):
    """Holds the servers for reuse, if the last test left them healthy. Closing this stops them."""

    def __init__(self, kind):
        super().__init__()
        self.kind, self.local = kind, None

    def take(self, folders):
        local, self.local = self.local, None
        if local:
            return local
        self.close()
        settings = {"cluster-databases": 4} if self.kind == VALKEY else {"enable-debug-command": "yes"}
        servers = Servers(*self.kind, folders.mktemp("servers"), replicas=[0, 3], **settings)
        return LocalCluster(self.enter_context(servers), self.kind)


@pytest.fixture(scope="module", params=[OLD, REDIS, VALKEY], ids="-".join)
def shared(request):
    with SharedCluster(request.param) as shared:
        yield shared


@pytest.fixture
def local(shared, request, tmp_path_factory):
    """After a failure, the next test gets new servers."""
    local, failures = shared.take(tmp_path_factory), request.session.testsfailed
    yield local
    if request.session.testsfailed == failures:
        local.assert_whole()
        shared.local = local


def methods(local):
    return ["classic"] if local.kind == OLD else ["classic", "atomic"]


@contextlib.contextmanager
def setting(server, name, value):
    before = server("CONFIG", "GET", name)[1]
    server("CONFIG", "SET", name, value)
    try:
        yield
    finally:
        server("CONFIG", "SET", name, before)


def open_slot(slot, source, target):
    target("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
    source("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)


def test_growing_and_shrinking_under_traffic_lose_nothing(local):
    servers = local.servers
    writer = Writer(servers.all[0].ip, servers.port, PASSWORD)
    writer.start()
    assert writer.writing.wait(30)
    try:
        for method, leaving in itertools.product(methods(local), ([], [servers.all[3]])):
            moves = redis_slot_moves(servers.shards(leaving))["moves"]
            assert servers.module("redis_move_slots", moves=moves, check_mode=True)["moved"] == 4096
            # The last method is the one that `auto` must choose.
            asked = "auto" if method == methods(local)[-1] else method
            first = servers.module("redis_move_slots", moves=moves, method=asked, seconds=0)
            assert 0 < first.get("moved", 0) < 4096 and first["method"] == method, first
            eventually(servers.agree, 30)
            rest = servers.module("redis_move_slots", moves=moves, method=asked, seconds=600)
            assert rest.get("moved") == 4096 - first["moved"], rest
            assert redis_slot_moves(servers.shards(leaving))["moves"] == []
        assert servers.module("redis_move_slots", moves=moves)["changed"] is False
    finally:
        outcome = writer.finish()
    assert outcome["lost"] == []


def test_big_keys_crowded_slots_expiry_times_and_other_databases_move(local):
    for method in methods(local):
        slot, keys, source, target = local.new_slot()
        local.write({keys[0]: b"x" * 12_000_000} | {keys[1] + b":%d" % n: b"%d" % n for n in range(5500)})
        source("EXPIREAT", keys[2], 4_000_000_000)
        if local.kind == VALKEY:
            source.connect(db=3).set(keys[3], "elsewhere")
        assert local.move(source, target, [[slot, slot]], method=method).get("moved") == 1
        assert target("EXPIRETIME", keys[2]) == 4_000_000_000
        if local.kind == VALKEY:
            assert target.connect(db=3).get(keys[3]) == b"elsewhere"


def both_markers(local, slot, keys, source, target):
    open_slot(slot, source, target)
    local.migrate(source, target, keys[:5])
    return target


def only_importing_and_no_key_has_moved(local, slot, keys, source, target):
    target("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
    return source


def only_importing_and_keys_have_moved(local, slot, keys, source, target):
    both_markers(local, slot, keys, source, target)
    source("CLUSTER", "SETSLOT", slot, "STABLE")
    return target


def only_migrating_and_the_target_owns_the_slot(local, slot, keys, source, target):
    open_slot(slot, source, target)
    local.migrate(source, target, source("CLUSTER", "GETKEYSINSLOT", slot, 1000))
    target("CLUSTER", "SETSLOT", slot, "NODE", target.id)
    return target


def only_migrating_and_the_source_owns_the_slot(local, slot, keys, source, target):
    both_markers(local, slot, keys, source, target)
    target("CLUSTER", "SETSLOT", slot, "STABLE")
    return target


def a_key_is_on_both_ends(local, slot, keys, source, target):
    open_slot(slot, source, target)
    local.migrate(source, target, keys[:1], "COPY")
    local.write({keys[0]: b"second"})
    return target


def the_source_was_told_first(local, slot, keys, source, target):
    open_slot(slot, source, target)
    local.migrate(source, target, source("CLUSTER", "GETKEYSINSLOT", slot, 1000))
    source("CLUSTER", "SETSLOT", slot, "NODE", target.id)
    return target


@pytest.mark.parametrize(
    "interrupt",
    [
        both_markers,
        only_importing_and_no_key_has_moved,
        only_importing_and_keys_have_moved,
        only_migrating_and_the_target_owns_the_slot,
        only_migrating_and_the_source_owns_the_slot,
        a_key_is_on_both_ends,
        the_source_was_told_first,
    ],
)
def test_an_interrupted_move_is_repaired(local, interrupt):
    slot, *rest = local.new_slot()
    owner = interrupt(local, slot, *rest)
    # Valkey finishes by itself as soon as one end hears that the other has.
    last_step = interrupt in (only_migrating_and_the_target_owns_the_slot, the_source_was_told_first)
    if heals := local.kind == VALKEY and last_step:
        eventually(local.servers.agree, 30, interval=0.05)
    result = local.repair()
    assert result.get("repaired") == (0 if heals else 1), result
    assert local.owner(slot) is owner


def test_an_open_slot_stops_moves_and_check_mode_leaves_it_open(local):
    slot, keys, source, target = local.new_slot()
    both_markers(local, slot, keys, source, target)
    assert local.repair(check_mode=True)["repaired"] == 1
    assert f"slots {slot} are open: run redis_repair_slots" in local.move(source, target, [[0, 0]])["msg"]
    assert local.repair()["changed"] and not local.repair()["changed"]


def test_a_move_follows_a_failover_of_its_target(local):
    slot, keys, source, target = local.new_slot()
    old, new = local.servers.all[0], local.servers.all[4]
    # The first master has the replica, so the slot goes away and is then on its way back.
    assert local.move(source, target, [[slot, slot]]).get("moved") == 1
    local.assert_whole()
    open_slot(slot, target, old)
    # Redis 8.8 itself deletes half-imported keys when it promotes a replica. Nothing can bring those back.
    if local.kind != REDIS:
        local.migrate(target, old, keys[:5])
    new("CLUSTER", "FAILOVER")
    eventually(lambda: new.is_master() and not old.is_master(), 30, interval=0.05)
    assert local.repair().get("repaired") == 1
    assert local.owner(slot) is new
    local.assert_whole()
    old("CLUSTER", "FAILOVER")
    eventually(lambda: old.is_master() and not new.is_master(), 30, interval=0.05)


def test_a_slot_without_an_owner_goes_to_its_keys_and_is_never_assigned_empty(local):
    slot, _, source, target = local.new_slot()
    open_slot(slot, source, target)
    local.migrate(source, target, source("CLUSTER", "GETKEYSINSLOT", slot, 1000))
    source("CLUSTER", "SETSLOT", slot, "STABLE")
    empty = next(slot for slot in range(100) if not source("CLUSTER", "COUNTKEYSINSLOT", slot))
    target("CLUSTER", "SETSLOT", slot, "STABLE")
    source("CLUSTER", "DELSLOTS", slot, empty)
    assert local.repair().get("repaired") == 1
    assert local.owner(slot) is target
    assert not any(a <= empty <= b for server in local.servers.all for a, b in server.slots())
    source("CLUSTER", "ADDSLOTS", empty)


def test_a_slot_without_an_owner_and_with_keys_on_two_masters_is_left_alone(local):
    slot, keys, source, target = local.new_slot()
    both_markers(local, slot, keys, source, target)
    target("CLUSTER", "SETSLOT", slot, "STABLE")  # Valkey would take a slot that it imports once its owner drops it.
    source("CLUSTER", "DELSLOTS", slot)
    assert f"Slot {slot} has no owner, and " in local.repair()["msg"]
    source("CLUSTER", "SETSLOT", slot, "STABLE")
    assert f"keys on {source.pod} and {target.pod}" in local.repair()["msg"]
    source("CLUSTER", "ADDSLOTS", slot)
    open_slot(slot, source, target)
    eventually(lambda: b"cluster_state:ok" in source("CLUSTER", "INFO"), 30, interval=0.05)
    assert local.repair().get("repaired") == 1


def test_a_failing_migration_gives_the_servers_reason(local):
    slot, _, source, target = local.new_slot()
    target("ACL", "SETUSER", OPERATOR["username"], "-restore-asking")
    result = local.move(source, target, [[slot, slot]], method="classic")
    target("ACL", "SETUSER", OPERATOR["username"], "+@all")
    assert "NOPERM" in result["msg"] and OPERATOR["password"] not in str(result)
    assert local.repair().get("repaired") == 0 and local.owner(slot) is source  # It was rolled back.
    assert local.move(source, target, [[slot, slot]], method="classic").get("moved") == 1
    if local.kind == VALKEY:
        with setting(target, "masterauth", "wrong"):
            assert "WRONGPASS" in local.move(target, source, [[slot, slot]])["msg"]
    if local.kind == REDIS:
        target("DEBUG", "ASM-FAILPOINT", "migrate-main-channel", "wait-rdbchannel")
        result = local.move(target, source, [[slot, slot]])
        target("DEBUG", "ASM-FAILPOINT", "", "")
        assert "did not move" in result["msg"] and "channel" in result["msg"], result


def test_a_transient_error_is_retried(local):
    slot, _, source, target = local.new_slot()
    target("CONFIG", "RESETSTAT")
    with ThreadPoolExecutor() as pool, setting(target, "min-replicas-to-write", 1):
        move = pool.submit(local.move, source, target, [[slot, slot]], method="classic")
        eventually(lambda: b"NOREPLICAS" in target("INFO", "errorstats"), 30, interval=0.02)
    assert move.result().get("moved") == 1, move.result()


@contextlib.contextmanager
def held_atomic_task(local, source, target, slot):
    """Pause the fork that sends the keys, so that no task of the source can finish, however slow the test is."""
    eventually(lambda: not source.forks(), 30, interval=0.02)
    with setting(source, "rdb-key-save-delay", 100_000):
        local.start_atomic(source, target, slot)
        forks = eventually(source.forks, 30, interval=0.005)
        signal_all(forks, signal.SIGSTOP)
    try:
        yield
    finally:
        signal_all(forks, signal.SIGCONT)


def polls(server):
    """Return how often the server was asked for its atomic migration tasks."""
    found = re.findall(rb"cluster\|(?:migration|getslotmigrations):calls=(\d+)", server("INFO", "commandstats"))
    return sum(map(int, found))


def test_a_leftover_atomic_task_is_awaited_or_cancelled(local):
    slot, _, source, target = local.new_slot()
    if local.kind == OLD:
        assert "method: atomic needs" in local.move(source, target, [[slot, slot]], method="atomic")["msg"]
        return
    with held_atomic_task(local, source, target, slot):
        assert local.repair(task_timeout=0).get("repaired") == 1
        assert local.owner(slot) is source
        result = local.move(source, target, [[slot, slot]], task_timeout=0)
        assert "did not move" in result["msg"] and "task_timeout" in result["msg"]
    with ThreadPoolExecutor() as pool, held_atomic_task(local, source, target, slot):
        before = polls(source)
        move = pool.submit(local.move, source, target, [[slot, slot]])
        eventually(lambda: polls(source) > before + 1, 30, interval=0.02)
    result = move.result()
    assert result.get("changed") and result["moved"] == 0, result
    assert local.owner(slot) is target


@pytest.mark.parametrize("shared", [OLD], indirect=True, ids="-".join)
def test_wrong_nodes_and_moves_change_nothing(local):
    slot, _, source, target = local.new_slot()
    nodes = local.servers.arguments()["nodes"]
    nodes[0]["ip"], nodes[2]["ip"] = nodes[2]["ip"], nodes[0]["ip"]
    assert "expected node" in local.move(source, target, [[slot, slot]], nodes=nodes)["msg"]
    assert "moves[0].slots" in local.move(source, target, [[slot, 16384]])["msg"]
    assert "does not own slots 16000" in local.move(source, target, [[slot, slot], [16000, 16000]])["msg"]
    assert local.owner(slot) is source


@pytest.mark.parametrize("kind", [OLD, REDIS, VALKEY], ids="-".join)
def test_the_emptied_master_may_become_a_replica(kind, tmp_path):
    with Servers(*kind, tmp_path, empty=0, **{"cluster-allow-replica-migration": "yes"}) as servers:
        local = LocalCluster(servers, kind)
        for source, method in zip(servers.all[1:], ("classic", "auto"), strict=True):
            result = local.move(source, servers.all[0], source.slots(), method=method, seconds=600)
            assert result.get("moved", 0) > 5000, result
            eventually(lambda source=source: not source.is_master(), 30)
            local.assert_whole()
