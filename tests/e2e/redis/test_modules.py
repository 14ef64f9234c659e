"""What an RDB holds besides plain keys is restored, or refused by name. The modules are the stand-ins of tests/support."""

import base64
import re

import pytest

from tests.support import redis_modules
from tests.support.redis_cluster import Store

pytestmark = pytest.mark.slow

SMALL = {"resources": {"requests": {"cpu": "10m"}}, "replicasPerShard": 0}

# Where the official image has its modules, from which its entrypoint loads them.
MOUNT = {"name": "server", "volumeMounts": [{"name": "modules", "mountPath": "/usr/local/lib/redis/modules"}]}
VOLUMES = [{"name": "modules", "configMap": {"name": "modules", "defaultMode": 0o755}}]
WITH_MODULES = {
    "podTemplate": {"spec": {"containers": [MOUNT], "volumes": VOLUMES}},
    "backup": {"podTemplate": {"spec": {"initContainers": [MOUNT], "volumes": VOLUMES}}},
}


@pytest.fixture(scope="module")
def store(create, restricted, tmp_path_factory):
    files = redis_modules.build(tmp_path_factory.mktemp("modules")).values()
    data = {file.name: base64.b64encode(file.read_bytes()).decode() for file in files}
    restricted.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "modules"}, "binaryData": data})
    return create("cache", **SMALL, **WITH_MODULES)


def anywhere(store, *command):
    return store.cli(store.masters()[0], "-c", *command)


def test_what_a_dump_holds_is_proven_and_restored(store):
    anywhere(store, "ts.create", "plain")
    anywhere(store, "hsetex", "hash", "exat", 4_000_000_000, "fields", 1, "field", "value")
    anywhere(store, "xadd", "stream", "1-1", "field", "value")
    anywhere(store, "xgroup", "create", "stream", "group", 0)
    anywhere(store, "xreadgroup", "group", "group", "reader", "streams", "stream", ">")
    assert store.back_up("plain", prove=True)["proven"]
    copy = Store(store.namespace, "copy")
    copy.apply(**SMALL, restoreFrom={"backup": "plain"})
    assert re.search("module type (ft_index0|TSDB-TYPE|notes-aux)", copy.message("Stalled", reason="RestoreFailed"))
    copy.edit(**WITH_MODULES)
    copy.wait_for(timeout=300)
    copy.assert_whole()
    assert anywhere(copy, "type", "plain") == "TSDB-TYPE"
    assert anywhere(copy, "hexpiretime", "hash", "fields", 1, "field") == "4000000000"
    assert anywhere(copy, "xpending", "stream", "group").split() == ["1", "1-1", "1-1", "reader", "1"]
    copy.remove()


def test_what_a_dump_omits_fails_the_proof_and_the_restore_by_name(store):
    anywhere(store, "ts.create", "ruled")
    anywhere(store, "ts.createrule", "ruled")
    for number, master in enumerate(store.masters()):
        store.cli(master, "ft.create", "products")
        store.cli(
            master,
            "function",
            "load",
            f"#!lua name=mixed\nredis.register_function('f', function() return {number} end)",
        )
    store.cli(store.masters()[2], "note.add", "anything")
    names = ["search indexes (products)", "time series (ruled)", "module types (notes-aux)", "its files (mixed)"]

    status = store.namespace.wait_for(store.ask_for_backup("unproven", prove=True), "Stalled")["status"]
    assert all(name in status["failure"] for name in names), status
    store.back_up("indexed")  # Without a proof, the Job has no scratch server, and the mount for it is left out.
    copy = Store(store.namespace, "partial")
    copy.apply(**SMALL, **WITH_MODULES, restoreFrom={"backup": "indexed"})
    message = copy.message("Stalled", reason="RestoreFailed")
    assert all(name in message for name in names), message
    assert not copy.children("statefulsets")
    copy.edit(restoreFrom={"acceptOmissions": True})
    copy.wait_for(timeout=300)
    copy.assert_whole()
    copy.remove()


def test_a_shard_that_is_served_empty_gets_the_search_indexes(store):
    store.delete_pods("cache-shard-1-0", volumes=True, grace=0)
    consent = re.search(r"rolecall.dev/accept-data-loss=\w+", store.message("Stalled", reason="SlotsLost"))[0]
    store.namespace.kubectl("annotate", store.resource, consent)
    store.settle()
    assert store.cli("cache-shard-1-0", "ft._list") == "products" and "IndexesMissing" not in store.reasons()
    store.remove()
