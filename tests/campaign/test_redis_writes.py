"""Which Redis writes survive each fault of the mix, aimed at a master. It stops nodes, so it needs the whole sandbox."""

import json
import random
import time

import pytest

from tests.campaign import faults
from tests.campaign.busy_traffic import BusyPod, BusyTraffic
from tests.campaign.results import FOLDER, SEED
from tests.support.processes import damage, frozen
from tests.support.redis_cluster import Store
from tests.support.waiting import eventually

CONFIRMED, PLAIN = "WAIT 1", "no WAIT"
RATE = 560  # sleeps overshoot, so this gives about 500 writes a second to each shard


@pytest.fixture(scope="module")
def operators(start_module_operator, module_namespace):
    return faults.OperatorReplicas(start_module_operator, module_namespace)


@pytest.fixture(scope="module", params=[1, 2], ids=["one_replica", "two_replicas"])
def store(request, module_namespace, operators, cluster):
    store = Store(module_namespace, f"cache{request.param}")
    store.apply(
        replicasPerShard=request.param, healing={"nodeGraceSeconds": 20}, resources={"requests": {"cpu": "10m"}}
    )
    store.settle()
    yield store
    cluster.rolecall("sandbox", "up")
    store.remove()


def record(store, client, fault, counts):
    replicas = store.namespace.get(store.resource)["spec"]["replicasPerShard"]
    line = {"client": client, "replicas": replicas, "fault": fault} | counts
    print("FIGURES", line)
    with (FOLDER / "redis-writes.jsonl").open("a") as log:
        print(json.dumps(line), file=log)
    return counts


def container_states(store, pod):
    found = store.namespace.get(f"pod/{pod}") or {}
    return [(each.get("containerID"), each["ready"]) for each in found.get("status", {}).get("containerStatuses", [])]


@pytest.mark.parametrize("fault", ["kill_server", "force_delete_pod", "wipe_volume", "lose_unsynced_writes"])
def test_a_confirmed_write_survives_the_loss_of_its_master(store, fault):
    master = store.masters()[0]
    before = container_states(store, master)
    with BusyTraffic(store, rate=100, wait=True) as traffic:
        if fault == "lose_unsynced_writes":  # imitates a power failure, which the sandbox cannot cause
            damage(store, "truncate -s -3000 appendonlydir/*.incr.aof", master)
        else:
            getattr(faults, fault)(store, None, master)
        eventually(lambda: container_states(store, master) != before)
        store.settle()
        assert not record(store, CONFIRMED, fault, traffic.finish())["lost"]


@pytest.mark.parametrize("fault", ["pause_server", "change_leader", "fail_over", "stop_node"])
def test_a_confirmed_write_survives_a_change_of_master(store, operators, cluster, fault):
    master, rng = store.masters()[0], random.Random(SEED)
    inject = {
        "pause_server": lambda: faults.pause_server(store, rng, master, seconds=12),
        "change_leader": lambda: faults.change_leader(store, rng),
        "fail_over": operators.fail_over,
        "stop_node": lambda: faults.stop_node(cluster, rng, node=store.nodes()[master]["host"], seconds=8),
    }[fault]
    with BusyTraffic(store, rate=100, wait=True) as traffic:
        inject()
        store.settle()
        assert not record(store, CONFIRMED, fault, traffic.finish())["lost"]


def test_a_cut_off_master_loses_no_confirmed_write_and_soon_stops_acknowledging_others(store, cluster):
    node = store.nodes()[store.masters()[0]]["host"]
    with BusyPod(store, node, rate=RATE, wait=False) as plain, BusyPod(store, node, rate=100, wait=True) as confirmed:
        faults.cut_node(cluster, None, node=node, seconds=15)
        store.settle()
        unconfirmed = record(store, PLAIN, "cut_node", plain.finish())
        assert not record(store, CONFIRMED, "cut_node", confirmed.finish())["lost"]
    # Some loss shows that the client was on the cut-off side. Redis alone takes longer than its node timeout of 5 s.
    assert 0 < unconfirmed["lost"] < 5 * unconfirmed["rate"]


def test_a_master_takes_writes_while_its_replicas_are_silent(store):
    shard = store.masters()[0].rpartition("-")[0]
    replicas = [pod for pod, node in store.nodes().items() if pod.startswith(shard) and node["role"] == "replica"]
    with BusyTraffic(store, rate=100, wait=False) as traffic:
        with frozen(store, *replicas):
            time.sleep(10)
        counts = record(store, PLAIN, "replicas frozen", traffic.finish())
    assert not counts["lost"] and counts["longestPause"] < 1
    store.settle()
