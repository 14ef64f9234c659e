import hashlib
import subprocess

import pytest

from rolecall_sandbox.packages.conda import Conda
from tests.support import s3
from tests.support.certificates import secret
from tests.support.cluster import condition, run
from tests.support.etcd_cluster import program
from tests.support.redis_cluster import DATA, Store
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

REDIS = Conda(("redis-server==7.4.7",))
SMALL = {"resources": {"requests": {"cpu": "10m"}}, "replicasPerShard": 0}
LIBRARY = "#!lua name=mine\nredis.register_function('one', function() return 1 end)"


@pytest.fixture(scope="module")
def store(create, bucket):
    """A cluster whose NetworkPolicy admits only its own pods, its Jobs, and the tests, which run outside any pod."""
    clients = [{"ipBlock": {"cidr": "10.200.0.0/16"}}]
    store = create("cache", version="7.4.7", backup={"s3": bucket.at("redis")}, networkPolicy={"clientsFrom": clients})
    for master in store.masters():
        store.cli(master, "function", "load", LIBRARY)
    anywhere(store, "set", "fleeting", "x", "exat", "4000000000")
    anywhere(store, "xadd", "stream", "1-1", "field", "value")
    store.namespace.apply(secret("age", key=s3.age("age-keygen")))
    return store


def anywhere(store, *command):
    return store.cli(store.masters()[0], "-c", *command)


def restored(namespace, name, **spec):
    store = Store(namespace, name)
    store.apply(**SMALL | spec)
    store.wait_for(timeout=300)
    return store


def standalone_rdb(folder, commands):
    """Return an RDB from a standalone server, such as a user who migrates would bring."""
    socket = ["-s", folder / "socket"]
    server = [program(REDIS, "redis-server"), "--port", "0", "--unixsocket", folder / "socket", "--dir", folder]
    with subprocess.Popen(server, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: "PONG" in run([program(REDIS, "redis-cli"), *socket, "ping"], check=False).stdout)
            run([program(REDIS, "redis-cli"), *socket], input="\n".join([*commands, "save\n"]))
        finally:
            process.kill()
    return (folder / "dump.rdb").read_bytes()


def test_a_backup_under_writes_is_an_ordinary_rdb_for_each_shard(store, bucket, writing, tmp_path):
    with writing(store):
        status = store.back_up("first")
    names = ["shard-000.rdb", "shard-001.rdb", "shard-002.rdb"]
    assert bucket.files(status["location"]) == ["manifest.json", *names]
    for name in names:
        (tmp_path / name).write_bytes(bucket.read(f"{status['location']}/{name}"))
        assert "Checksum OK" in run([program(REDIS, "redis-check-rdb"), tmp_path / name]).stdout
    listing = run(["sha256sum", *names], cwd=tmp_path).stdout
    assert status["checksum"] == f"sha256:{hashlib.sha256(listing.encode()).hexdigest()}"
    assert status["slots"] == [shard["slots"] for shard in store.status()["shards"]] and status["version"] == "7.4.7"
    assert all(
        "sync_full:1" in store.cli(master, "info", "stats") for master in store.masters()
    )  # the backup used replicas


def test_a_schedule_proves_encrypts_and_prunes(store, bucket):
    store.edit(backup={"interval": "5s", "keep": 1, "prove": True, "encryption": {"secretName": "age"}})
    ((_, first),) = eventually(lambda: list(store.backups().items())[:1])
    assert first["proven"] and first["keys"] > len(DATA)
    eventually(lambda: not bucket.files(first["location"]) and first not in store.backups().values())
    store.edit(backup={"interval": "24h"})
    eventually(lambda: all(each["status"].get("phase") == "Completed" for each in store.namespace.list("redisbackups")))
    store.wait_for("BackupHealthy")


def test_a_backup_during_which_a_slot_moved_is_discarded(store, bucket, operator):
    store.edit(config={"repl-diskless-sync-delay": 8})  # so that it takes a while
    store.wait_for()
    nodes, masters = store.nodes(), store.masters()
    slot = next(slot for slot in range(99) if store.cli(masters[0], "cluster", "countkeysinslot", slot) == "0")
    backup = store.ask_for_backup("torn", s3=bucket.at("torn"))
    replicas = sorted(set(nodes) - set(masters))
    eventually(lambda: "wait_bgsave" in store.cli(replicas[0], "info", "replication"))
    with operator.away():
        for master in (masters[1], masters[0], masters[2]):
            store.cli(master, "cluster", "setslot", slot, "node", nodes[masters[1]]["id"])
        store.cli(masters[1], "cluster", "bumpepoch")
    assert "so it is discarded" in store.namespace.wait_for(backup, "Stalled")["status"]["failure"]
    assert bucket.files("torn") == []
    store.edit(config=None)
    store.wait_for()


def test_a_copy_with_more_shards_beside_the_original_keeps_its_keys_through_a_restart(store, bucket, operator):
    """OT-CONTAINER-KIT/helm-charts 114. The operator is killed at every step, and no client gets in early."""
    copy = Store(store.namespace, "copy")
    source = {"s3": bucket.at("redis"), "encryption": {"secretName": "age"}}
    copy.apply(**SMALL, shards=4, version="8.8.0", tls={"enabled": True}, restoreFrom=source)

    def look():
        slices = store.namespace.list("endpointslices", "kubernetes.io/service-name=copy")
        assert not any(each["endpoints"] for each in slices) or copy.status()["restore"]["phase"] == "Completed"

    print(f"FIGURES the operator was killed {operator.kill_until_ready(copy, seed=4, check=look)} times")
    ca = copy.secret("tls", "ca.crt")
    copy.assert_whole(ca=ca)
    master = copy.masters()[0]
    assert copy.cli(master, "config", "get", "appendonly").split() == ["appendonly", "yes"]
    assert copy.cli(master, "fcall", "one", 0) == "1" and anywhere(copy, "xlen", "stream") == "1"
    assert anywhere(copy, "expiretime", "fleeting") == "4000000000"
    anywhere(copy, "set", "fleeting", "written later")

    spec = store.namespace.get(copy.resource)["spec"]
    store.namespace.kubectl("delete", copy.resource, "--cascade=foreground")
    copy.apply(**spec)
    copy.settle()
    copy.assert_whole(ca=ca)
    assert anywhere(copy, "get", "fleeting") == "written later"
    store.assert_whole()
    copy.back_up("newer")
    copy.remove()


def test_a_copy_with_the_same_shards_comes_from_the_backup_object(store):
    copy = restored(store.namespace, "twin", version="7.4.7", replicasPerShard=1, restoreFrom={"backup": "first"})
    copy.assert_whole()
    assert "cannot be added" in store.edit(restoreFrom={"backup": "first"}, check=False).stderr
    copy.remove()
    store.remove()


def test_what_cannot_be_restored_is_refused_before_there_is_a_pod(restricted, bucket, tmp_path):
    whole = standalone_rdb(tmp_path, [f'set {key} "{value}"' for key, value in DATA.items()])
    files = {
        "cut.rdb": whole[:-100],
        "flipped.rdb": whole.replace(b"value 17", b"value 71", 1),
        "two.rdb": standalone_rdb(tmp_path, ["select 3", "set a b"]),
        "good/dump.rdb": whole,
    }
    for path, content in files.items():
        bucket.write(f"plain/{path}", content)
    store, plain = Store(restricted, "picky"), {"s3": bucket.at("plain")}
    for source, said in [
        (plain | {"path": "cut.rdb"}, "is damaged"),
        (plain | {"path": "flipped.rdb"}, "is damaged"),
        (plain | {"path": "two.rdb"}, "has keys in database 3"),
        ({"backup": "newer"}, "which redis 8.8.0 wrote"),
    ]:
        store.apply(**SMALL, version="7.4.7", restoreFrom=source)
        assert said in store.message("Stalled", reason="RestoreFailed")
        assert not store.children("statefulsets,persistentvolumeclaims,secrets")
    store.apply(**SMALL, version="7.4.7", restoreFrom=plain | {"path": "good"})
    assert store.wait_for()["status"]["restore"]["keys"] == len(DATA)
    store.assert_whole()
    store.remove()


def test_data_that_does_not_fit_fails_the_restore_instead_of_being_evicted(restricted, bucket, tmp_path):
    bulk = [f"setrange bulk:{number} 100000 x" for number in range(200)]
    bucket.write("large/dump.rdb", standalone_rdb(tmp_path, bulk))
    store = Store(restricted, "tight")
    config = {"maxmemory": "6mb", "maxmemory-policy": "allkeys-lru"}
    warning = {"maintenanceWindow": {"schedule": "@daily", "duration": "1h", "timeZone": "Nowhere"}}  # blocks nothing
    store.apply(**SMALL, **warning, config=config, restoreFrom={"s3": bucket.at("large")})
    assert "does not fit" in store.message("Stalled", reason="RestoreFailed")
    assert condition(restricted.get(store.resource), "Available")["status"] == "False"
    store.edit(config={"maxmemory": "100mb"}, maintenanceWindow=None)
    assert store.wait_for()["status"]["restore"]["keys"] == 200
    store.remove()


def test_valkey_on_a_volume(create):
    engine = {"engine": "valkey", "version": "9.1.0"}
    store = create("valkey", **SMALL, **engine, config={"repl-diskless-sync": False})
    status = store.back_up("valkey", prove=True)
    assert (status["engine"], status["keys"]) == ("valkey", len(DATA))
    store.remove()
    restored(store.namespace, "again", **engine, restoreFrom=status["source"]).assert_whole()
