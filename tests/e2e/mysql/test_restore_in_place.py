"""A MySQLRestore on real pods. Each test leaves the cluster Ready, and they can run alone or in any order."""

import itertools

import pytest

from tests.support import hooks
from tests.support.cluster import condition
from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.recreating import recreate
from tests.support.store import DATA, resource
from tests.support.store_fixtures import Operators
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

_NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def operator(start_module_operator, module_namespace, tmp_path_factory):
    hooks.refuse(module_namespace)
    overlay = hooks.write(tmp_path_factory.mktemp("overlay"), "mysqlcluster")
    return Operators(lambda **options: start_module_operator(f"--overlay={overlay}", **options))


@pytest.fixture(scope="module")
def shop(restricted):
    store = Mysql(restricted, "shop").create()
    restricted.rolecall("backup", store.resource, "--name=first")
    yield store
    store.remove()


@pytest.fixture
def later(shop):
    """A row that the first backup lacks."""
    rows = {f"later-{next(_NUMBERS)}": "written after the backup"}
    eventually(lambda: shop.write(rows) or True)
    return rows


def restore(store, **spec):
    name, source = f"restore-{next(_NUMBERS)}", {} if "pvc" in spec else {"backup": "first"}
    store.namespace.apply(resource("MySQLRestore", name, {"cluster": store.name} | source | spec))
    return f"mysqlrestore/{name}"


def outcome(store, name):
    return store.namespace.wait_for(name, "Reconciling", "False", timeout=300)["status"]


def pvcs(store, component):
    selector = f"app.kubernetes.io/instance={store.name},app.kubernetes.io/component={component}"
    return {each["metadata"]["name"]: each["metadata"]["uid"] for each in store.namespace.list("pvc", selector)}


def assert_nothing_is_left(store):
    eventually(lambda: not pvcs(store, "restoring"))
    eventually(lambda: not [job for job in store.namespace.list("jobs") if "-restore-" in job["metadata"]["name"]])


def assert_restored(store, later):
    assert store.lookup([*DATA, *later]) == DATA | dict.fromkeys(later)  # at once, with no retry
    store.settle()
    store.assert_whole()
    assert_nothing_is_left(store)


def test_a_live_cluster_is_not_touched_by_mistake_by_a_bad_backup_or_by_a_cancelled_restore(shop, later, operator):
    before, claim = shop.uids("pods,persistentvolumeclaims"), {"claimName": "shop-mysql-backups"}
    for spec, expected in [
        ({}, "set spec.force"),
        ({"force": True, "pvc": claim, "path": "nothing"}, "There is no backup at"),
        ({"force": True, "pvc": claim, "database": "test"}, "Remove `database`"),
    ]:
        status = outcome(shop, restore(shop, **spec))
        assert status["phase"] == "Failed" and expected in status["message"]
        assert_nothing_is_left(shop)

    name = restore(shop, force=True)
    (job,) = eventually(lambda: shop.namespace.list("jobs"), interval=0.05)
    with operator.away():
        shop.namespace.kubectl("wait", "--for=condition=Complete", f"job/{job['metadata']['name']}", "--timeout=180s")
        shop.namespace.kubectl("delete", name)
    assert_nothing_is_left(shop)
    eventually(lambda: shop.is_ready() and shop.status().get("restore", {}).get("phase") != "Running")
    assert shop.uids("pods,persistentvolumeclaims") == before and shop.lookup(later) == later


def test_it_is_restored_behind_the_same_name_and_password_and_only_once(shop, later):
    kept, old = shop.uids("services,secrets"), pvcs(shop, "server")
    calls = {name: len(hooks.calls(shop.namespace, shop.resource, name)) for name in hooks.NAMES}
    hooks.refuse(shop.namespace, "before_restore")
    name = restore(shop, force=True)
    assert "before_restore failed" in condition(shop.wait_for("Held"), "Held")["message"]
    assert not pvcs(shop, "restoring")
    hooks.refuse(shop.namespace)
    status = outcome(shop, name)
    assert (status["phase"], status["keys"]) == ("Completed", len(DATA))
    assert_restored(shop, later)
    assert shop.uids("services,secrets") == kept
    eventually(lambda: not set(old.values()) & set(shop.uids("persistentvolumeclaims").values()))

    def new_calls():
        found = {name: hooks.calls(shop.namespace, shop.resource, name)[calls[name] :] for name in hooks.NAMES}
        return found["after_restore"] and {name: each for name, each in found.items() if each}

    ran = eventually(new_calls)
    assert [each["result"]["phase"] for each in ran.pop("after_restore")] == ["Completed"]
    assert ran == {"before_restore": [{"source": "the backup first"}]}

    shop.write(later)
    recreate(shop.namespace, name, annotations=False)
    assert "is not run again" in outcome(shop, name)["message"]
    assert shop.lookup(later) == later


def test_a_cluster_that_lost_data_is_restored_although_the_operator_is_killed_at_every_step(shop, later, operator):
    with operator.away():
        shop.delete_pods(*shop.pods(), volumes=True, grace=0)
    eventually(lambda: "MySQLRestore" in shop.message("Stalled"), timeout=180)
    with operator.away():
        name = restore(shop)
    print(f"FIGURES the operator was killed {operator.kill_until_ready(shop, seed=1)} times")
    assert outcome(shop, name)["phase"] == "Completed"
    assert_restored(shop, later)


def test_a_cluster_without_any_volume_is_restored(shop, later, operator):
    with operator.away():
        shop.namespace.kubectl("delete", *shop.children("statefulsets"))
        shop.namespace.kubectl("delete", "pvc", *pvcs(shop, "server"))
    assert "MySQLRestore" in shop.message("Stalled", reason="VolumesMissing")
    assert outcome(shop, restore(shop))["phase"] == "Completed"
    assert_restored(shop, later)


def test_the_command_keeps_the_old_volumes_and_the_cluster_can_start_on_them_again(shop, later):
    """With the commands of docs/operate/restores.md."""
    namespace, old = shop.namespace, pvcs(shop, "server")
    namespace.rolecall("restore", shop.resource, "--backup=first", "--yes", "--keep-old-volumes")
    assert_restored(shop, later)
    assert pvcs(shop, "replaced") == old
    assert {each["name"] for each in shop.status()["keptVolumes"] if "until" not in each} == old.keys()

    instance = "app.kubernetes.io/instance=shop"
    namespace.kubectl("delete", shop.resource, "--cascade=foreground")
    namespace.kubectl("delete", "pvc", "-l", f"{instance},app.kubernetes.io/component=server")
    restore_id = namespace.get(f"pvc/{min(old)}")["metadata"]["labels"]["rolecall.dev/restore"]
    selector = f"{instance},rolecall.dev/restore={restore_id}"
    namespace.kubectl("label", "pvc", "-l", selector, "--overwrite", "app.kubernetes.io/component=server")
    shop.apply(version=VERSION, **shop.small)
    shop.settle()
    eventually(lambda: shop.lookup(later) == later)
    assert pvcs(shop, "server") == old
