"""These tests stop nodes of the sandbox, so nothing else can use it meanwhile."""

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create, cluster):
    yield create("cache")
    cluster.rolecall("sandbox", "up")


def assert_spread(store):
    nodes = store.nodes()
    assert len({node["zone"] for node in nodes.values() if node["role"] == "master"}) == 3
    assert all(nodes[f"cache-shard-{shard}-0"]["host"] != nodes[f"cache-shard-{shard}-1"]["host"] for shard in range(3))


def test_a_cut_off_node_costs_a_failover_and_the_masters_spread_again(store, cluster, writing):
    """OT-CONTAINER-KIT/redis-operator 1109."""
    assert_spread(store)
    before = store.uids("pods,persistentvolumeclaims")
    with writing(store, planned=False):
        cluster.rolecall("sandbox", "node", "cut", "node-2")
        store.wait_for(status="False")
        eventually(lambda: len(store.masters()) == 3 and store.wait_for("Available"))
        cluster.rolecall("sandbox", "node", "reconnect", "node-2")
        store.settle()
    eventually(lambda: assert_spread(store) or store.assert_whole())
    assert store.uids("pods,persistentvolumeclaims") == before


def test_the_pods_of_a_lost_node_are_replaced_after_the_grace_time(store, cluster, writing):
    store.edit(healing={"nodeGraceSeconds": 5})
    store.wait_for()
    with writing(store, planned=False):
        cluster.rolecall("sandbox", "node", "stop", "node-3")
        eventually(lambda: "PodReplaced" in store.reasons())
        eventually(lambda: "node-3" not in {node.get("host") for node in store.nodes().values()})
        store.settle()
    eventually(store.assert_whole)
    cluster.rolecall("sandbox", "node", "start", "node-3")
    store.settle()
    store.assert_whole()


def test_pods_that_had_to_share_a_node_move_apart_when_they_restart(store, cluster, writing):
    def hosts(shard):
        return {node["host"] for pod, node in store.nodes().items() if pod.startswith(f"cache-shard-{shard}-")}

    cluster.kubectl("cordon", "node-3")
    store.edit(replicasPerShard=2)
    store.settle()
    cluster.kubectl("uncordon", "node-3")
    assert [len(hosts(shard)) for shard in range(3)] == [2, 2, 2]
    with writing(store):
        store.edit(config={"io-threads": "2"})
        store.settle()
    assert [len(hosts(shard)) for shard in range(3)] == [3, 3, 3]
    assert sum("another node is now free" in message for message in store.messages("PodReplaced")) == 3
    eventually(store.assert_whole)
