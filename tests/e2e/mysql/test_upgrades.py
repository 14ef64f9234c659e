"""Upgrades between real versions of MySQL, each under a client that transfers money."""

import pytest

from tests.support.mysql_cluster import Mysql
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def create(restricted, request):
    store = Mysql(restricted, f"aging-{request.node.name.split('_')[1]}")

    def create(version, *later, **spec):
        for each in {version, *later} - {"8.4.2"}:
            restricted.cluster.rolecall("sandbox", "load", f"mysql:{each}")
        return store.create(version=version, **spec)

    yield create
    store.remove()


def versions(store):
    return sorted(store.sql(pod, "SELECT @@version") for pod in store.pods())


def images(store):
    """Of the StatefulSets, and so of any pod that is created now."""
    found = store.children("statefulsets").values()
    return sorted(each["spec"]["template"]["spec"]["containers"][0]["image"].split("/")[-1] for each in found)


def test_8_0_goes_to_8_4_after_a_backup_and_old_clients_still_log_in(create, writing):
    store = create("8.0.33")
    store.ask("CREATE USER old IDENTIFIED WITH mysql_native_password BY 'secret'")
    store.edit(version="9.0.1")
    assert "Upgrade to 8.4 first" in store.message("Stalled")
    store.edit(version="8.4.2")
    assert "lock out old@%" in store.message("Stalled", reason="UpgradeBlocked")
    with writing(store, pause=10):
        store.edit(config={"mysql_native_password": True})
        store.wait_for(timeout=900)
        store.settle()
    upgrade = store.status()["upgrade"]
    assert versions(store) == ["8.4.2"] * 3 and upgrade["phase"] == "Completed"
    assert list(store.backups("upgrade")) == [upgrade["backup"]] and "keptVolumes" not in store.status()
    assert store.ask("SELECT 1", username="old", password="secret") == [[1]]
    store.assert_whole()
    store.edit(version="8.0.33")
    assert "cannot go back from 8.4.2" in store.message("Stalled")


def test_a_failed_upgrade_stops_and_is_undone_and_a_right_one_reaches_9(create, writing):
    store = create("8.4.2", "9.0.1", upgrade={"backup": False})
    primary = store.primary()
    with writing(store, pause=10):
        store.edit(version="9.1.0", image="mysql:9.0.1")
        assert "has MySQL 9.0.1" in store.message("Stalled", reason="UpgradeFailed")
        assert images(store) == ["mysql:8.4.2", "mysql:8.4.2", "mysql:9.0.1"]
        store.edit(version="8.4.2", image=None)
        store.settle()
    assert versions(store) == ["8.4.2"] * 3 and store.primary() == primary
    assert store.status()["upgrade"]["phase"] == "Undone"
    with writing(store, pause=10):
        store.edit(version="9.0.1")
        store.wait_for(timeout=900)
        store.settle()
    assert versions(store) == ["9.0.1"] * 3
    store.assert_whole()


def test_one_instance_survives_a_mistyped_version_and_moves_both_ways_within_8_4(create):
    store = create("8.4.0", instances=1, upgrade={"backup": False})
    store.edit(version="8.4.99")
    assert "cannot pull" in store.message("Stalled", reason="UpgradeFailed")
    for version in ("8.4.2", "8.4.0"):
        store.edit(version=version)
        store.settle()
        assert versions(store) == [version]
    store.namespace.kubectl("delete", store.resource, "--cascade=foreground")
    store.apply(version="8.4.2", upgrade={"backup": False}, **store.small)
    eventually(lambda: images(store) == ["mysql:8.4.0"] * 3)
    store.wait_for(timeout=900)
    store.settle()
    assert versions(store) == ["8.4.2"] * 3
    store.assert_whole()
