import json

import pytest

from tests.support.cluster import condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

ANY_PAUSE = float("inf")  # a crash may pause writes for an election, but must lose none
KILL = "kill -ABRT 1"  # the first process of a container ignores SIGKILL from inside


@pytest.fixture(scope="module")
def store(create_etcd):
    return create_etcd("store")


def test_pods_return_on_their_volumes_while_the_operator_is_away(store, operator, writing):
    """coreos/etcd-operator 1972."""
    ids = store.ids()
    with writing(store, pause=ANY_PAUSE), operator.away():
        for pods in (list(ids)[:2], list(ids)):
            store.delete_pods(*pods)
            eventually(store.read)
    store.assert_whole()
    assert store.ids() == ids and "MemberRemoved" not in store.reasons()


def test_without_a_quorum_status_says_so_and_nothing_is_deleted(store):
    """coreos/etcd-operator 2067."""
    store.edit(healing={"graceSeconds": 0})
    store.wait_for()
    down, before = list(store.ids())[:2], store.uids("pods,persistentvolumeclaims,statefulsets")
    store.hold_down(*down)
    message = store.message("Available", status="False", reason="QuorumLost")
    assert "Bring back 2 of the 3 members" in message and down[0] in message
    eventually(lambda: not any(condition(pod, "Ready")["status"] == "True" for pod in store.children("pods").values()))
    assert store.uids("pods,persistentvolumeclaims,statefulsets") == before
    store.edit(healing=None)
    store.delete_pods(*down)
    store.assert_whole()


def test_an_evicted_member_returns_and_a_second_eviction_is_refused(store, writing):
    """bitnami/charts 16069."""

    def evict(pod):
        body = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}})
        path = f"/api/v1/namespaces/{store.namespace.name}/pods/{pod}/eviction"
        return store.namespace.kubectl("create", "--raw", path, "-f", "-", input=body, check=False)

    ids, leader, follower = store.ids(), store.leader(), store.followers()[0]
    old = store.uids("pods")[f"Pod/{leader}"]
    eventually(lambda: store.namespace.get("pdb/store-etcd")["status"]["disruptionsAllowed"] == 1)
    with writing(store):
        assert not evict(leader).returncode
        assert "disruption budget" in evict(follower).stderr
        eventually(lambda: store.uids("pods").get(f"Pod/{leader}") != old)
        store.settle()
    store.assert_whole()
    assert store.ids() == ids


def test_the_first_member_on_an_emptied_volume_never_serves_and_is_replaced(store, writing):
    """cozystack/etcd-operator pull 355."""
    with writing(store, pause=ANY_PAUSE):
        store.on_volume("store-etcd-0-0", f"mv data lost; {KILL}")
        store.settle(without=["store-etcd-0-0"])
    assert store.messages("MemberRemoved") == ["Removed store-etcd-0-0 because its volume is empty."]
    store.assert_whole()


def test_every_member_in_turn_loses_its_volume(store, writing):
    """bitnami/charts 9950."""
    ids = store.ids()
    with writing(store):
        for member in ids:
            store.delete_pods(member, volumes=True)
            store.settle(without=[member])
    store.assert_whole()
    assert not set(ids.values()) & set(store.ids().values())


def test_a_member_on_an_older_copy_of_its_data_is_replaced(store, writing):
    """bitnami/charts 1362."""
    member = store.followers()[0]
    store.on_volume(member, "cp -a data older")
    with writing(store):
        store.on_volume(member, f"mv data newer; mv older data; {KILL}")
        store.settle(without=[member])
    store.assert_whole()


@pytest.mark.parametrize("file", ["wal/*.wal", "snap/db"])
def test_a_corrupt_volume_is_replaced_at_once(store, file):
    member = store.followers()[0]
    store.on_volume(member, f"dd if=/dev/urandom of=$(echo data/member/{file}) bs=8k count=2 conv=notrunc; {KILL}")
    store.settle(without=[member])
    assert f"Removed {member} because its volume is corrupt." in store.messages("MemberRemoved")
    store.assert_whole()


def test_a_replacement_that_cannot_start_stays_a_learner(store, writing):
    """coreos/etcd-operator 1969."""
    lost = store.followers()[0]
    with writing(store):
        store.namespace.kubectl("annotate", store.resource, "rolecall.dev/paused=true")
        store.delete_pods(lost, volumes=True)
        store.edit(image="gcr.io/etcd-development/etcd:absent")
        store.namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
        message = store.message("Stalled", reason="JoinStuck")
        (learner,) = (name for name, member in store.members().items() if member["role"] == "learner")
        assert learner in message and learner != lost
        assert store.namespace.get(f"pod/{learner}")["metadata"]["labels"]["rolecall.dev/voter"] == "false"
        store.wait_for("Available")
        store.edit(image=None)
        store.settle()
    store.assert_whole()


def test_a_member_of_five_with_an_outdated_initial_cluster_is_replaced(store, writing):
    """cozystack/etcd-operator pull 336."""
    second = list(store.ids())[1]
    store.edit(size=5)
    store.settle()
    with writing(store, pause=ANY_PAUSE):
        store.on_volume(second, f"mv data lost; {KILL}")
        store.settle(without=[second])
    store.assert_whole()


def test_a_single_member_whose_pvc_is_deleted_is_replaced_without_data_loss(store, writing):
    store.edit(size=1)
    store.settle()
    (lone,) = store.ids()
    with writing(store):
        store.namespace.kubectl("delete", "pvc", f"data-{lone}", "--wait=false")
        store.settle(without=[lone])
    store.assert_whole()


def test_a_single_member_never_comes_back_empty(store):
    (lone,) = store.ids()
    store.on_volume(lone, f"mv data lost; {KILL}")
    eventually(lambda: "Too few volumes" in store.message("Stalled", reason="QuorumLost"))
    assert store.etcdctl("get", "key:1", "--command-timeout=2s", check=False).returncode
    assert list(store.uids("persistentvolumeclaims")) == [f"PersistentVolumeClaim/data-{lone}"]
