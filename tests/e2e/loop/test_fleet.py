"""One store at a time may roll."""

from datetime import UTC, datetime

import pytest

from tests.support.etcd_cluster import Etcd
from tests.support.redis_cluster import Store
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

MORE = {"requests": {"cpu": "20m"}}


@pytest.fixture(scope="module")
def stores(module_namespace, start_module_operator):
    start_module_operator("--max-rolling=1", inside=True)
    redis = Store(module_namespace, "cache")
    redis.apply(replicasPerShard=0, resources={"requests": {"cpu": "10m"}})
    etcd = Etcd(module_namespace, "store").create(version="3.4.16")
    redis.wait_for()
    return redis, etcd


def births(store):
    return sorted(pod["metadata"]["creationTimestamp"] for pod in store.children("pods").values())


def test_stores_roll_one_after_another(stores):
    for store in stores:
        store.edit(resources=MORE)
    for store in stores:
        store.wait_for(timeout=300)
    first, second = sorted(map(births, stores))
    assert first[-1] <= second[0]
    assert all("WaitingForTurn" in store.reasons() for store in stores)


def test_restarts_and_upgrades_wait_for_the_window_and_healing_does_not(stores):
    redis, etcd = stores
    shut = {"schedule": f"0 {(datetime.now(UTC).hour + 12) % 24} * * *", "duration": "1h"}
    before = [store.uids("pods") for store in stores]
    redis.edit(maintenanceWindow=shut, resources={"requests": {"cpu": "30m"}})
    etcd.edit(maintenanceWindow=shut, version="3.4.23")
    for store in stores:
        assert "which opens at" in store.message(status="False", reason="WaitingForWindow")
    assert [store.uids("pods") for store in stores] == before and not etcd.backups("upgrade")

    lost = etcd.followers()[0]
    etcd.delete_pods(lost, volumes=True)
    eventually(lambda: lost not in etcd.ids() and etcd.status()["healthyMembers"] == 3)
    assert etcd.wait_for(status="False", reason="WaitingForWindow")["status"]["version"] == "3.4.16"

    for store in stores:
        store.edit(maintenanceWindow={"schedule": "* * * * *"})
    assert etcd.wait_for(timeout=300)["status"]["version"] == "3.4.23"
    redis.wait_for(timeout=300)
    assert not redis.uids("pods").items() & before[0].items()
    redis.edit(maintenanceWindow={"timeZone": "Mars/Olympus"})
    assert "spec.maintenanceWindow.timeZone" in redis.message("Stalled")
