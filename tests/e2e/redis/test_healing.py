import ipaddress
import json
import re

import pytest

from tests.support.cluster import condition
from tests.support.redis_cluster import DATA
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create):
    return create("cache", healing={"nodeGraceSeconds": 3600})


def ids(store):
    return {pod: node["id"] for pod, node in store.nodes().items()}


def healed(store):
    store.settle()
    eventually(store.assert_whole)  # a failover for an even spread may still follow
    for pod in store.nodes():
        assert not re.search(r"cmdstat_(flush|cluster\|reset)", store.cli(pod, "info", "commandstats"))


def test_all_pods_return_on_new_addresses(store):
    """OT-CONTAINER-KIT/redis-operator 1164, bitnami/charts 21301."""
    before = ids(store)
    store.delete_pods(*before)
    healed(store)
    assert ids(store) == before
    addresses = sorted(pod["status"]["podIP"] for pod in store.children("pods").values())
    assert store.ask()["hosts"] == addresses


def test_a_replica_that_learns_its_masters_new_address_by_gossip_follows_it(store, operator):
    before = ids(store)
    roles = {store.nodes()[pod]["role"]: pod for pod in ("cache-shard-0-0", "cache-shard-0-1")}
    master, replica = roles["master"], roles["replica"]
    old = store.namespace.get(f"pod/{master}")["status"]["podIP"]
    with operator.away():
        for pod in before.keys() - {replica}:  # so that the master cannot tell it
            store.cli(pod, "cluster", "forget", before[replica])
        store.namespace.kubectl(
            "exec", master, "--", "rm", "/run/rolecall/operator-password"
        )  # so stop.sh cannot fail over
        store.cli(replica, "config", "set", "cluster-replica-no-failover", "yes")  # nor can start.sh
        store.delete_pods(master)
        eventually(lambda: f"{before[master]} {old}:" not in store.cli(replica, "cluster", "nodes"))
        assert f"master_host:{old}" in store.cli(replica, "info", "replication").split()
    eventually(lambda: "PodReplaced" in store.reasons())
    operator.current.run_once_more(store.resource)  # until a run has ended, status is Ready from before the fault
    healed(store)
    assert ids(store) == before


def test_a_replica_and_then_a_master_lose_their_volumes(store, writing):
    """OT-CONTAINER-KIT/redis-operator 1251, bitnami/charts 15075, valkey-io/valkey-operator 43."""
    for role in ("replica", "master"):
        before = ids(store)
        pod = next(pod for pod, node in store.nodes().items() if node["role"] == role)
        with writing(store, planned=False):
            store.delete_pods(pod, volumes=True, grace=0)
            healed(store)
        assert [name for name, node_id in ids(store).items() if before[name] != node_id] == [pod]
    assert "NodesForgotten" in store.reasons()


def test_a_master_that_returns_empty_does_not_wipe_its_replica(store, writing):
    master = store.masters()[0]
    before = ids(store)[master]
    with writing(store, planned=False):
        store.namespace.kubectl("exec", master, "--", "rm", "-r", "/data/appendonlydir")
        store.cli(master, "shutdown", "nosave", "now", "force", check=False)
        eventually(lambda: store.nodes()[master].get("id") not in (None, before))
        healed(store)


def test_a_replica_gets_no_full_sync_from_another_shard(store):
    """It would ask for a full sync if a pod of that shard got its master's old address."""
    login = ("--user", "rolecall-replication-0", "--pass", store.secret("redis-system", "replication-password"))
    for pod in store.nodes():
        refused = "NOPERM" in store.cli(pod, *login, "--rdb", "/dev/null", check=False, stderr=True)
        assert refused == (not pod.startswith("cache-shard-0"))


def test_a_majority_of_masters_is_lost(store, operator, writing):
    lost_masters = store.masters()[:2]
    with writing(store, planned=False):
        with operator.away():
            store.namespace.kubectl("delete", "pvc", "--wait=false", *(f"data-{pod}" for pod in lost_masters))
            for pod in lost_masters:  # or stop.sh would fail over
                store.namespace.kubectl("exec", pod, "--", "rm", "/run/rolecall/operator-password")
            store.delete_pods(*lost_masters)
        healed(store)
    assert "ReplicaPromoted" in store.reasons()


def test_an_old_address_that_another_cluster_now_has_is_never_met(store, create, operator):
    """OT-CONTAINER-KIT/redis-operator 1782."""
    other = create("other", replicasPerShard=0, networkPolicy={"enabled": False}, deletionPolicy="Delete")
    store.edit(networkPolicy={"enabled": False})  # so that only the role keeps them apart
    store.wait_for()
    node_name = store.namespace.get("pod/other-shard-0-0")["spec"]["nodeName"]
    old = next(
        pod["status"]["podIP"] for pod in store.children("pods").values() if pod["spec"]["nodeName"] == node_name
    )
    with operator.away():
        store.delete_pods(*store.nodes())
        eventually(lambda: [pod["status"].get("phase") for pod in store.children("pods").values()] == ["Running"] * 6)
        offer_next(store.namespace.cluster, node_name, old)
        other.delete_pods("other-shard-0-0")
        eventually(lambda: (store.namespace.get("pod/other-shard-0-0") or {}).get("status", {}).get("podIP") == old)
    healed(store)
    healed(other)
    store.namespace.kubectl("delete", other.resource)


def offer_next(cluster, node, address):
    """Make `address` the next pod IP that this node of the sandbox assigns."""
    script = f"for f in /cni/networks/*/last_reserved_ip.0; do printf {ipaddress.ip_address(address) - 1} > $f; done"
    container = {
        "name": "c",
        "image": "busybox:1.37.0",
        "command": ["sh", "-ec", script],
        "volumeMounts": [{"name": "cni", "mountPath": "/cni"}],
    }
    spec = {
        "nodeName": node,
        "containers": [container],
        "volumes": [{"name": "cni", "hostPath": {"path": "/var/lib/cni"}}],
    }
    overrides = f"--overrides={json.dumps({'spec': spec})}"
    cluster.kubectl("run", "offer-address", "--image=busybox:1.37.0", "--restart=Never", overrides)
    cluster.kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "pod/offer-address")
    cluster.kubectl("delete", "pod/offer-address")


def test_a_whole_lost_shard_waits_for_consent(store):
    store.delete_pods("cache-shard-1-0", "cache-shard-1-1", volumes=True, grace=0)
    message = store.message("Stalled", reason="SlotsLost")
    assert "5461-10921" in message
    assert condition(store.namespace.get(store.resource), "Available")["status"] == "False"

    def consent():
        return re.search(r"rolecall.dev/accept-data-loss=\w+", store.message("Stalled", reason="SlotsLost"))[0]

    first = consent()
    store.namespace.kubectl("annotate", store.resource, first)
    store.settle()
    kept = [value for value in store.ask()["values"] if value]
    assert 0.6 * len(DATA) < len(kept) < 0.75 * len(DATA) and "DataLossAccepted" in store.reasons()
    store.assert_whole(write=DATA)

    # The annotation is still there, and must not cover the next loss.
    store.delete_pods(*store.nodes(), volumes=True, grace=0)
    eventually(lambda: "0-16383" in store.message("Stalled", reason="SlotsLost"))
    assert consent() != first
    store.namespace.kubectl("annotate", "--overwrite", store.resource, consent())
    store.settle()
    store.assert_whole(write=DATA)
