"""A RedisRestore on real pods. Each test leaves the store Ready, and they can run alone or in any order."""

import itertools
import re

import pytest

from tests.contract.kinds import RedisContract, ReplicatedContract
from tests.support import hooks
from tests.support.cluster import condition
from tests.support.recreating import record_of, recreate
from tests.support.store import resource
from tests.support.store_fixtures import Operators
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

KINDS = (RedisContract, ReplicatedContract)
HOOKS = ("before_restore", "after_restore", "after_failover", "after_replace_member", "after_remove_member")
_NUMBERS = itertools.count()


@pytest.fixture(scope="module", params=KINDS, ids=lambda kind: "plain" if kind.KIND == "Redis" else "sharded")
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def operator(start_module_operator, module_namespace, tmp_path_factory):
    hooks.refuse(module_namespace)
    overlay = tmp_path_factory.mktemp("overlay")
    for kind in KINDS:
        hooks.write(overlay, kind.KIND.lower())
    return Operators(lambda **options: start_module_operator(f"--overlay={overlay}", **options))


@pytest.fixture(scope="module")
def store(kind, restricted):
    store = kind(restricted, f"{kind.KIND.lower()}-a").start(**kind.REDUNDANT)
    store.back_up(first(store))
    yield store
    store.remove()


@pytest.fixture
def later(store):
    """A key that the first backup lacks."""
    keys = {f"later-{next(_NUMBERS)}": "written after the backup"}
    eventually(lambda: store.write(keys) or True)
    return keys


def first(store):
    return f"{store.name}-first"


def restore(store, **spec):
    name = f"restore-{next(_NUMBERS)}"
    source = {} if "pvc" in spec else {"backup": first(store)}
    store.namespace.apply(resource("RedisRestore", name, {"cluster": store.name} | source | spec))
    return f"redisrestore/{name}"


def outcome(store, name):
    """The restore's status once it has ended."""

    def ended():
        status = store.namespace.get(name).get("status", {})
        assert status.get("phase") in ("Completed", "Failed"), (status, store.status())
        return status

    return eventually(ended, timeout=300)


def pvcs(store, component):
    selector = f"app.kubernetes.io/instance={store.name},app.kubernetes.io/component={component}"
    return {each["metadata"]["name"]: each["metadata"]["uid"] for each in store.namespace.list("pvc", selector)}


def as_client(store, pod, *command):
    """One command straight to a pod, as a client that remembers its address would send it."""
    script = 'read -r REDISCLI_AUTH; export REDISCLI_AUTH; $ENGINE-cli $CLI_OPTIONS "$@"'
    arguments = ("exec", "-i", pod, "-c", "server", "--", "sh", "-c", script, "sh", *command)
    return store.namespace.kubectl(*arguments, input=store.secret("auth", "password") + "\n", check=False).stdout


def await_load_job(store):
    eventually(lambda: store.namespace.get(f"job/{store.name}-redis-restore"), timeout=180, interval=0.05)


def assert_restored(store, later):
    store.wait_for()
    store.assert_holds(store.DATA | dict.fromkeys(later))
    eventually(lambda: no_restore_job(store))


def no_restore_job(store):
    return not [job for job in store.namespace.list("jobs") if "-restore" in job["metadata"]["name"]]


def assert_undone(store, later, volumes):
    store.wait_for(timeout=300)
    store.assert_holds(store.DATA | later)
    eventually(lambda: (pvcs(store, "server"), pvcs(store, "replaced")) == (volumes, {}))
    eventually(lambda: no_restore_job(store))


def test_a_live_store_is_not_touched_by_mistake_or_by_a_bad_backup(store, later):
    before, claim = store.uids("pods,persistentvolumeclaims"), {"claimName": f"{store.name}-redis-backups"}
    for spec, expected in [
        ({}, "set spec.force"),
        ({"force": True, "pvc": claim, "path": "nothing"}, "There is no backup at"),
        ({"force": True, "backup": "absent"}, "does not exist"),
    ]:
        status = outcome(store, restore(store, **spec))
        assert status["phase"] == "Failed" and expected in status["message"]
    assert store.is_ready() and store.uids("pods,persistentvolumeclaims") == before
    store.assert_holds(later)
    eventually(lambda: no_restore_job(store))


def test_it_is_restored_behind_the_same_name_and_password_and_only_once(store, later, operator):
    kept, old = store.uids("services,secrets"), pvcs(store, "server")
    calls = {name: len(hooks.calls(store.namespace, store.resource, name)) for name in HOOKS}
    hooks.refuse(store.namespace, "before_restore")
    name = restore(store, force=True)
    assert "before_restore failed" in condition(store.wait_for("Held"), "Held")["message"]
    store.assert_holds(later)
    hooks.refuse(store.namespace)

    await_load_job(store)
    with operator.away():
        assert "rolecall.dev/restored" in store.namespace.get(f"service/{store.name}")["spec"]["selector"]
        for pod in store.children("pods"):
            assert "NOPERM" in as_client(store, pod.partition("/")[2], "dbsize")
        assert pvcs(store, "replaced") == old
    status = outcome(store, name)
    assert (status["phase"], status["keys"]) == ("Completed", len(store.DATA))
    assert store.lookup([*store.DATA, *later]) == store.DATA | dict.fromkeys(later)  # at once, with no retry
    assert_restored(store, later)
    assert store.uids("services,secrets") == kept
    eventually(lambda: not pvcs(store, "replaced"))

    def new_calls(hook):
        return hooks.calls(store.namespace, store.resource, hook)[calls[hook] :]

    assert [each["result"]["phase"] for each in eventually(lambda: new_calls("after_restore"))] == ["Completed"]
    assert new_calls("before_restore") == [{"source": f"the backup {first(store)}"}]
    assert not new_calls("after_replace_member") + new_calls("after_remove_member")

    store.write(later)
    recreate(store.namespace, name, store.resource, annotations=False)
    assert "is not run again" in outcome(store, name)["message"]
    store.wait_for()
    store.assert_holds(store.DATA | later)


def test_the_restored_store_heals_and_its_backups_descend_from_the_restored_one(store, later):
    store.edit(backup={"interval": "24h", "keep": 1})
    (overtaken,) = eventually(store.backups)
    assert outcome(store, restore(store, force=True))["phase"] == "Completed"
    store.edit(backup={"interval": "5s"})
    names = set()
    eventually(lambda: names.update(store.backups()) or len(names) > 2, timeout=120)
    store.edit(backup=None)
    assert overtaken in store.backups()  # It has writes that no later backup has, so retention leaves it.
    status = outcome(
        store, restore(store, force=True, pvc={"claimName": f"{store.name}-redis-backups"}, path=store.namespace.name)
    )
    assert status["phase"] == "Failed" and overtaken in status["message"]

    pod = store.secondary()
    (volume,) = (name for name in pvcs(store, "server") if name.endswith(pod))
    uid = pvcs(store, "server")[volume]
    store.namespace.kubectl("delete", "pvc", "--wait=false", volume)
    eventually(lambda: pvcs(store, "server").get(volume, uid) != uid, timeout=120)
    assert_restored(store, later)


def test_data_that_does_not_fit_brings_the_old_data_back(store, later):
    volumes, line = pvcs(store, "server"), record_of(store.namespace, store.resource).get("line")
    store.edit(config={"maxmemory": "1"})
    store.wait_for()
    status = outcome(store, restore(store, force=True))
    assert status["phase"] == "Failed" and re.search("does not fit.*gone back to its old volumes", status["message"])
    store.edit(config=None)
    assert_undone(store, later, volumes)
    assert record_of(store.namespace, store.resource).get("line") == line


def test_deleting_it_half_way_brings_the_old_data_back(store, later, operator):
    if store.KIND == "Redis" and store.primary().endswith("-0"):  # The new servers make pod 0 their primary.
        store.delete_pods(store.primary())
        store.settle()
    volumes, primary = pvcs(store, "server"), store.primary()
    name = restore(store, force=True)
    await_load_job(store)
    with operator.away():
        store.namespace.kubectl("delete", name)
    print(f"FIGURES the operator was killed {operator.kill_until_ready(store, seed=2)} times")
    assert_undone(store, later, volumes)
    assert store.KIND != "Redis" or store.primary() == primary
    assert "deleted before all keys were copied" in store.messages("RestoreUndone")[-1]


def test_servers_that_cannot_start_in_time_bring_the_old_data_back(store, later):
    volumes = pvcs(store, "server")
    store.namespace.kubectl("create", "quota", "full", f"--hard=persistentvolumeclaims={len(volumes)}")
    status = outcome(store, restore(store, force=True, startTimeoutSeconds=25))
    assert status["phase"] == "Failed" and re.search("startTimeoutSeconds.*quota", status["message"])
    assert_undone(store, later, volumes)
    store.namespace.kubectl("delete", "quota", "full")


def test_a_store_that_lost_data_is_restored_although_the_operator_is_killed_at_every_step(store, later, operator):
    lost = [name for name in pvcs(store, "server") if re.search(r"(shard-0|-redis)-\d$", name)]
    with operator.away():
        store.namespace.kubectl("delete", "pvc", "--wait=false", *lost)
        store.delete_pods(*(name.partition("-")[2] for name in lost), grace=0)
    eventually(lambda: "RedisRestore" in store.message("Stalled"), timeout=180)
    old = pvcs(store, "server")
    with operator.away():
        name = restore(store)

    def look():
        if store.status().get("restore", {}).get("phase") == "Running":
            assert old.items() <= (pvcs(store, "server") | pvcs(store, "replaced")).items()

    print(f"FIGURES the operator was killed {operator.kill_until_ready(store, seed=1, check=look)} times")
    assert outcome(store, name)["phase"] == "Completed"
    assert_restored(store, later)


def test_a_store_without_any_volume_is_restored(store, later, operator):
    with operator.away():
        store.namespace.kubectl("delete", *store.children("statefulsets"))
        store.namespace.kubectl("delete", "pvc", *pvcs(store, "server"))
    assert "RedisRestore" in store.message("Stalled", reason="VolumesMissing")
    assert outcome(store, restore(store))["phase"] == "Completed"
    assert_restored(store, later)


def test_a_store_starts_on_the_kept_volumes_again_and_its_deletion_policy_covers_them(kind, restricted):
    """With the commands of docs/operate/restores.md. It has restoreFrom, which must not run again at any point."""
    origin = kind(restricted, f"{kind.KIND.lower()}-b").start()
    origin.back_up(first(origin))
    origin.remove()
    store, later = kind(restricted, f"{kind.KIND.lower()}-c"), {"later": "written after the backup"}
    store.declare(restoreFrom={"backup": first(origin)}).wait_for()
    eventually(lambda: store.write(later) or True)
    old = pvcs(store, "server")
    assert outcome(store, restore(store, backup=first(origin), force=True, keepOldVolumes=True))["phase"] == "Completed"
    assert_restored(store, later)
    assert pvcs(store, "replaced") == old

    instance = f"app.kubernetes.io/instance={store.name}"
    restricted.kubectl("delete", store.resource, "--cascade=foreground")
    restricted.kubectl("delete", "pvc", "-l", f"{instance},app.kubernetes.io/component=server")
    restore_id = restricted.get(f"pvc/{min(old)}")["metadata"]["labels"]["rolecall.dev/restore"]
    selector = f"{instance},rolecall.dev/restore={restore_id}"
    restricted.kubectl("label", "pvc", "-l", selector, "--overwrite", "app.kubernetes.io/component=server")
    store.declare(restoreFrom={"backup": first(origin)}).wait_for()
    store.assert_holds(store.DATA | later)

    assert outcome(store, restore(store, backup=first(origin), force=True, keepOldVolumes=True))["phase"] == "Completed"
    assert pvcs(store, "replaced") == old
    store.remove()
    eventually(lambda: not store.children("persistentvolumeclaims"))


def test_it_goes_back_to_an_older_version_with_tls_and_a_mount_of_its_own(kind, restricted):
    mount = {"containers": [{"name": "server", "volumeMounts": [{"name": "data", "mountPath": "/mine"}]}]}
    store, later = kind(restricted, f"{kind.KIND.lower()}-d"), {"later": "written after the backup"}
    store.start(version="7.4.7", tls={"enabled": True}, podTemplate={"spec": mount}).back_up(first(store))
    store.edit(version="8.8.0")
    store.wait_for(timeout=300)
    store.write(later)
    store.back_up(f"{store.name}-new")
    authority = store.secret("tls", "ca.crt")
    store.edit(version="7.4.7")
    assert "cannot load the data" in store.message("Stalled", reason="InvalidSpec")

    before = store.uids("pods")
    status = outcome(store, restore(store, backup=f"{store.name}-new", force=True))
    assert status["phase"] == "Failed" and "7.4.7" in status["message"] and store.uids("pods") == before
    assert outcome(store, restore(store, force=True))["phase"] == "Completed"
    assert_restored(store, later)
    assert (store.status()["version"], store.secret("tls", "ca.crt")) == ("7.4.7", authority)
    assert "appendonlydir" in restricted.kubectl("exec", store.primary(), "-c", "server", "--", "ls", "/mine").stdout
    store.remove()


def test_valkey_keeps_the_expiry_of_a_field_and_refuses_a_missing_database_before_any_outage(kind, restricted):
    store, setting = (
        kind(restricted, f"{kind.KIND.lower()}-v"),
        "databases" if kind.KIND == "Redis" else "cluster-databases",
    )
    store.start(engine="valkey", version="9.1.0", config={setting: 20})
    pod = store.primary()
    store.cli(pod, "-c", "-n", "19", "hsetex", "session", "exat", "4000000000", "fields", "1", "user", "ada")
    store.back_up(first(store))
    assert outcome(store, restore(store, force=True))["phase"] == "Completed"
    store.assert_holds(store.DATA)
    assert store.cli(store.primary(), "-c", "-n", "19", "hexpiretime", "session", "fields", "1", "user") == "4000000000"

    small = kind(restricted, f"{kind.KIND.lower()}-w").start(engine="valkey", version="9.1.0", config={setting: 4})
    before = small.uids("pods")
    status = outcome(small, restore(small, backup=first(store), force=True))
    assert f"Set spec.config.{setting} " in status["message"] and small.uids("pods") == before
    store.remove()
    small.remove()


def test_a_full_cache_is_restored_from_its_own_backup(kind, restricted):
    store = kind(restricted, f"{kind.KIND.lower()}-f")
    store.start(config={"maxmemory": "30mb", "maxmemory-policy": "allkeys-lru"})
    fill = (
        "for n = 1, 10000 do redis.call('set', KEYS[1] .. ARGV[1] .. ':' .. n, string.rep('x', 1000), 'ex', 9000) end"
    )
    for batch in range(4):
        store.cli(store.primary(), "-c", "eval", fill, "1", "{one slot}", str(batch))
    store.cli(store.primary(), "-c", "set", "{one slot}", "the last write")
    store.back_up(first(store))
    store.edit(config={"maxmemory": "29mb"})  # Whether it needs more memory in a new server is otherwise up to chance.
    store.wait_for()
    status = outcome(store, restore(store, force=True))
    assert status["phase"] == "Completed" and "has evicted" in status["message"] and status["keys"] > 20_000
    store.remove()


def test_a_node_that_is_lost_does_not_hold_it_up(store, later, cluster):
    """This stops a node of the sandbox, so nothing else can use it meanwhile."""
    backups = store.namespace.get(f"pvc/{store.name}-redis-backups")["metadata"]["annotations"]
    hosts = {pod["spec"]["nodeName"] for pod in store.children("pods").values()}
    node = min(hosts - {backups["volume.kubernetes.io/selected-node"]})
    cluster.rolecall("sandbox", "node", "stop", node)
    try:
        cluster.kubectl("wait", "--for=condition=Ready=Unknown", f"node/{node}", "--timeout=120s")
        assert outcome(store, restore(store, force=True))["phase"] == "Completed"
        assert_restored(store, later)
    finally:
        cluster.rolecall("sandbox", "node", "start", node)


def test_it_waits_for_the_end_of_an_import(restricted):
    """New servers would follow the source again, and could not be loaded."""
    source = ReplicatedContract(restricted, "source").start()
    source.back_up(first(source))
    later = {"later": "written after the backup"}
    source.write(later)
    store = ReplicatedContract(restricted, "importing")
    store.declare(importFrom={"host": f"source.{restricted.domain}", "secretName": "source-auth"})
    store.wait_for("Available", "False", reason="Importing")
    store.assert_holds(later)
    name = restore(store, backup=first(source), force=True)
    eventually(lambda: "remove spec.importFrom" in restricted.get(name).get("status", {}).get("message", ""))
    store.edit(importFrom=None)
    assert outcome(store, name)["phase"] == "Completed"
    assert_restored(store, later)
    for each in (store, source):
        each.remove()
