"""Scaling, restarts and rotations, each under a client that transfers money."""

import pytest

from tests.support.cluster import condition
from tests.support.mysql_cluster import Mysql
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(restricted):
    store = Mysql(restricted, "shop").create(instances=1)
    yield store
    store.remove()


def set_password(store, password):
    store.namespace.patch(f"secret/{store.name}-auth", {"stringData": {"password": password}})


def accepts(store, password):
    return store.ask("DO 0", password=password, check=False).returncode == 0


def test_it_scales_between_one_three_and_five(store, writing):
    assert "write 1, 3 or 5" in store.edit(instances=2, check=False).stderr
    for instances, acks in ((3, 1), (5, 2), (1, 0), (3, 1)):
        with writing(store):
            store.namespace.kubectl("scale", store.resource, f"--replicas={instances}")
            store.settle()
        waits = "SELECT @@rpl_semi_sync_source_enabled * @@rpl_semi_sync_source_wait_for_replica_count"
        assert store.ask(waits) == [[acks]] and store.status()["acknowledgements"] == acks
        eventually(lambda count=instances: len(store.uids("persistentvolumeclaims")) == count)
        assert store.endpoints("-replicas") == set(store.replicas() or [store.primary()])
        store.assert_whole()


def test_a_rolling_change_and_a_deleted_primary_pause_commits_only_briefly(store, writing):
    before = set(store.uids("pods").values())
    with writing(store):
        store.edit(resources={"requests": {"cpu": "11m"}})
        eventually(lambda: not before & set(store.uids("pods").values()), timeout=300)
        store.settle()
    with writing(store):
        store.delete_pods(store.primary())
        store.settle()
    assert "keptVolumes" not in store.status()
    store.assert_whole()


def test_tls_is_required_and_a_new_certificate_restarts_nothing(store):
    refused = store.ask("DO 0", ca=None, ssl_disabled=True, check=False)
    assert "insecure transport are prohibited" in refused.stderr
    pods, expiry = store.uids("pods"), "SHOW GLOBAL STATUS LIKE 'Ssl_server_not_after'"
    before = store.ask(expiry)
    store.edit(tls={"duration": "100h"})
    store.settle()
    assert store.ask(expiry) == store.ask(expiry, service="-replicas") != before and store.uids("pods") == pods


def test_the_old_password_works_until_the_overlap_ends(store, operator):
    old, new = store.secret("auth", "password"), "it's 100% \\ n\u00e9w {{ 1 }}"
    store.edit(auth={"overlapSeconds": 15})
    set_password(store, new)
    eventually(lambda: store.secret("connection", "password") == new)
    assert accepts(store, old) and accepts(store, new)
    eventually(lambda: not accepts(store, old))
    store.ask("ALTER USER root IDENTIFIED BY 'by hand'")
    eventually(lambda: accepts(store, new))
    store.namespace.kubectl("delete", f"secret/{store.name}-auth")
    eventually(lambda: store.namespace.get("secret/shop-auth"))
    assert store.secret("auth", "password") == new
    store.settle()
    secrets = [old, new, *(text for key, text in store.material("shop-mysql-system").items() if "password" in key)]
    shown = (
        operator.current.log
        + store.namespace.kubectl("logs", "-l", "app.kubernetes.io/instance=shop", "--tail=-1").stdout
    )
    assert not [secret for secret in secrets if secret in shown]


def test_scheduled_events_that_a_new_primary_does_not_run_are_reported(store):
    store.ask("CREATE EVENT test.nightly ON SCHEDULE EVERY 1 DAY DO DO 0")
    store.namespace.rolecall("failover", store.resource)
    found = store.wait_for("EventsScheduled", "False")
    assert "1 scheduled event" in condition(found, "EventsScheduled")["message"]
    assert "1" in store.namespace.rolecall("shell", store.resource, "--", "-Ne", "SELECT NOT @@read_only").stdout
