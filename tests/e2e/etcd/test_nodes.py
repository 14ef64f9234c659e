"""These stop nodes of the sandbox, so nothing else can use it meanwhile."""

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create_etcd, cluster):
    yield create_etcd("store")
    cluster.rolecall("sandbox", "up")


def test_members_that_the_operator_cannot_reach_are_not_taken_for_dead(store, operator):
    store.edit(healing={"graceSeconds": 0})
    store.wait_for()
    before = store.uids("pods,persistentvolumeclaims")
    for selector in ({"rolecall.dev/member": store.followers()[0].split("-")[-2]}, {}):
        fence = {"podSelector": {"matchLabels": selector}, "ingress": [{"from": [{"podSelector": {}}]}]}
        store.namespace.apply(
            {
                "apiVersion": "networking.k8s.io/v1",
                "kind": "NetworkPolicy",
                "metadata": {"name": "fence"},
                "spec": fence,
            }
        )

        def is_out_of_reach(count=1 if selector else 3):
            operator.current.run_once_more(store.resource)
            return sum(not member["healthy"] for member in store.members().values()) == count

        eventually(is_out_of_reach)
        store.wait_for(status="False", reason="MemberUnreachable")
        store.wait_for("Available", status="True" if selector else "Unknown")
    store.namespace.kubectl("delete", "networkpolicy", "fence")
    store.edit(healing=None)
    store.assert_whole()
    assert store.uids("pods,persistentvolumeclaims") == before


def test_a_leader_that_is_cut_off_for_less_than_the_grace_time_comes_back(store, cluster, writing):
    ids, host = store.ids(), store.members()[store.leader()]["host"]
    with writing(store, pause=float("inf")):
        cluster.rolecall("sandbox", "node", "cut", host)
        eventually(lambda: "is not ready" in store.message(status="False", reason="MemberDown"))
        cluster.rolecall("sandbox", "node", "reconnect", host)
        store.settle()
    store.assert_whole()
    assert store.ids() == ids


def test_the_member_of_a_lost_node_is_replaced_after_the_grace_time(store, cluster, writing):
    store.edit(healing={"graceSeconds": 5})
    lost = store.wait_for()["status"]["leader"]
    host = store.members()[lost]["host"]
    with writing(store, pause=float("inf")):
        cluster.rolecall("sandbox", "node", "stop", host)
        store.settle(without=[lost])
    assert store.messages("MemberRemoved") == [f"Removed {lost} because its node {host} is gone."]
    cluster.rolecall("sandbox", "node", "start", host)
    store.assert_whole()
