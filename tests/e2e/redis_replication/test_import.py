"""spec.importFrom, with a source that is laid out like a release of Bitnami's chart."""

import pytest

from tests.support.cluster import condition
from tests.support.redis_replication import Replicated
from tests.support.store import DATA
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

PASSWORD = 'a "source\'s" $password'
SOURCE = {"host": "old-master", "secretName": "old"}


@pytest.fixture(scope="module")
def source(restricted):
    """Returns a function that sends a command to the source."""
    security = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True}
    container = {
        "name": "redis",
        "image": "redis:7.4.7",
        "args": [
            "redis-server",
            "--save",
            "",
            "--dir",
            "/tmp",
            "--databases",
            "32",
            "--requirepass",
            "$(REDISCLI_AUTH)",
        ],
        "env": [{"name": "REDISCLI_AUTH", "valueFrom": {"secretKeyRef": {"name": "old", "key": "redis-password"}}}],
        "securityContext": security | {"runAsUser": 1001, "seccompProfile": {"type": "RuntimeDefault"}},
    }
    labels = {"app.kubernetes.io/name": "redis", "app.kubernetes.io/instance": "old"}
    restricted.apply(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "old"}, "stringData": {"redis-password": PASSWORD}},
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "old", "labels": labels},
            "spec": {"containers": [container]},
        },
        {
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": {"name": "old-master"},
            "spec": {"selector": labels, "ports": [{"port": 6379}]},
        },
    )
    restricted.kubectl("wait", "pod/old", "--for=condition=Ready", "--timeout=120s")

    def send(*command):
        return restricted.kubectl("exec", "old", "--", "redis-cli", *command).stdout.strip()

    pairs = [part for item in DATA.items() for part in item]
    eventually(lambda: send("mset", *pairs) == "OK")
    assert send("-n", "3", "mset", *pairs) == "OK"
    return send


def cut_over(store):
    store.edit(importFrom=None)
    store.wait_for("Available")
    store.settle()


def test_an_import_follows_through_a_lost_pod_and_cuts_over_with_every_key(restricted, source, operator):
    store = Replicated(restricted, "new")
    restricted.apply(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "typo"}, "stringData": {"password": "x"}}
    )
    store.apply(**store.small, tls={"enabled": True}, importFrom=SOURCE | {"secretName": "typo"})
    assert "WRONGPASS" in store.message("Stalled", reason="ImportFailed")

    store.edit(importFrom=SOURCE)
    assert "Following old-master:6379, 0 bytes behind" in store.message()
    assert store.status()["import"] == {"source": "old-master:6379", "phase": "Following", "lagBytes": 0}
    eventually(lambda: store.ask(db=3)["values"] == list(DATA.values()))
    assert "read only" in store.ask(write={"too": "early"}, check=False).stderr

    store.delete_pods(store.primary(), volumes=True)
    source("set", "last", "write")
    eventually(
        lambda: store.is_ready() and len(store.replicas()) == 1 and store.ask(read=["last"])["values"] == ["write"]
    )

    backup = restricted.wait_for(store.ask_for_backup("early"), status="False", reason="WaitingForCluster")
    assert "until the import has been cut over" in condition(backup, "Ready")["message"]
    restricted.kubectl("delete", "redisbackup/early")

    source("set", "very last", "write")
    cut_over(store)
    store.assert_whole()
    store.assert_whole(db=3)
    assert store.ask(write={"own": "write"}, read=["very last", "own"])["values"] == ["write", "write"]
    assert store.status()["import"]["phase"] == "Completed" and "CutOver" in store.reasons()
    assert "connected_slaves:0" in source("info", "replication")
    assert PASSWORD not in operator.current.log

    # The server that has imported logs in to its own store again.
    store.namespace.rolecall("failover", store.resource)
    store.settle()
    assert "cannot be added" in store.edit(importFrom=SOURCE, check=False).stderr


def test_an_old_manifest_does_not_import_over_later_data(restricted, source):
    store = Replicated(restricted, "new")
    restricted.kubectl("delete", store.resource, "--cascade=foreground")
    store.apply(**store.small, tls={"enabled": True}, importFrom=SOURCE)
    assert "spec.importFrom is ignored" in store.message("Stalled", reason="PartlyApplied")
    eventually(lambda: store.ask(read=["own"]) == {"values": ["write"], "role": "master"})
    store.remove()


def test_a_cut_over_waits_for_a_source_that_was_never_copied(restricted, source):
    """Valkey cannot load the files of Redis 7.4."""
    store = Replicated(restricted, "other")
    store.apply(**store.small, instances=1, engine="valkey", version="9.1.0", importFrom=SOURCE)
    eventually(lambda: "The source runs redis 7.4.7" in store.message(status="False", reason="Importing"))
    store.edit(importFrom=None)
    eventually(lambda: "The cut-over waits" in store.message(status="False", reason="Importing"))
    assert store.info("other-redis-0")["role"] == "slave"
    store.remove()


def test_a_source_with_more_databases_is_copied_again_before_a_cut_over(restricted, source):
    store = Replicated(restricted, "many")
    store.apply(**store.small, importFrom=SOURCE)
    store.wait_for()
    source("-n", "20", "set", "key:0", "twenty")
    assert "to 21 or more" in store.message("Stalled", reason="ImportFailed")
    store.edit(config={"databases": 32})
    store.wait_for()
    cut_over(store)
    store.assert_whole(db=3)
    assert store.ask(db=20, read=["key:0"])["values"] == ["twenty"]
    assert store.ask(read=["key:0"])["values"] == store.ask(db=3, read=["key:0"])["values"] == ["value 0"]
    source("-n", "20", "flushdb")
    store.remove()


def test_a_mistyped_host_is_not_taken_for_a_source_that_is_shut_down(restricted, source):
    store = Replicated(restricted, "typed")
    store.apply(**store.small, instances=1, importFrom=SOURCE)
    store.wait_for()
    store.edit(importFrom={"host": "odl-master"})
    store.wait_for("Stalled", reason="ImportFailed")
    store.edit(importFrom=None)
    assert "The cut-over waits" in store.message("Stalled", reason="ImportFailed")
    store.remove()


def test_a_cut_over_after_the_source_is_shut_down_keeps_the_copy(restricted, source):
    store = Replicated(restricted, "late")
    store.apply(**store.small, instances=1, importFrom=SOURCE)
    store.wait_for()
    restricted.kubectl("delete", "pod/old", "service/old-master")
    store.wait_for("Stalled", reason="ImportFailed")
    assert store.status()["import"]["phase"] == "Disconnected"
    cut_over(store)
    store.assert_whole()
