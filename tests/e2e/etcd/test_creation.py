"""A new EtcdCluster whose first members do not all start, or lose their volumes."""

import re

import pytest

from tests.support.cluster import condition
from tests.support.etcd_cluster import KEYS, Etcd
from tests.support.pods import container_status
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

EMPTY_THE_VOLUME = "mv data lost; kill -ABRT 1"


def one_on_each_node(name):
    term = {
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {"app.kubernetes.io/instance": name}},
    }
    return {"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}}


def has_clients(store):
    return any(pod["metadata"]["labels"]["rolecall.dev/voter"] == "true" for pod in store.children("pods").values())


def await_message(store, part):
    def message():
        text = condition(store.namespace.get(store.resource), "Ready").get("message", "")
        return part in text and text

    return eventually(message)


def has_failed_to_start(store, member):
    status = container_status(store.namespace.get(f"pod/{member}"))
    return status["restartCount"] >= 2 and "terminated" in status["lastState"] and not status["ready"]


def test_all_first_members_on_emptied_volumes_found_no_second_cluster(create_etcd, operator):
    store = create_etcd("emptied")
    assert not store.restarts() and "Restarting" not in store.reasons()
    with operator.away():
        for member in store.ids():
            store.on_volume(member, EMPTY_THE_VOLUME)
        for member in store.ids():
            eventually(lambda m=member: has_failed_to_start(store, m))
    store.message("Stalled", reason="QuorumLost")
    store.remove()


def test_the_pod_founds_no_second_cluster_even_with_the_first_initial_cluster(create_etcd, operator):
    store, member = create_etcd("stale", size=1), "stale-etcd-0-0"
    url = f"https://{member}.stale-etcd-peers.{store.namespace.name}.svc.cluster.local:2380"
    with operator.away():
        store.namespace.patch("configmap/stale-etcd-members", {"data": {member: f"{member}={url}"}})
        store.on_volume(member, EMPTY_THE_VOLUME)
        eventually(lambda: has_failed_to_start(store, member))
        assert "cannot fetch cluster info" in store.namespace.kubectl("logs", member).stdout
    store.remove()


def test_clients_wait_for_every_first_member_or_for_a_smaller_size(restricted):
    store = Etcd(restricted, "five")
    store.apply(version="3.5.30", size=5, podTemplate=one_on_each_node("five"), **store.small)
    await_message(store, "once every member has started")
    assert not has_clients(store)
    store.edit(size=3)
    store.wait_for()
    eventually(lambda: store.put(KEYS) or True)
    store.assert_whole()
    store.remove()


def test_the_advice_works_when_too_few_first_members_fit(restricted):
    store = Etcd(restricted, "seven")
    store.apply(version="3.5.30", size=7, podTemplate=one_on_each_node("seven"), **store.small)
    await_message(store, "cannot be scheduled")
    store.edit(size=3)
    for command in re.findall(r"`kubectl -n \S+ (.*?)`", await_message(store, "start over")):
        restricted.kubectl(*command.split())
    store.create(podTemplate=one_on_each_node("seven")).assert_whole()
    store.remove()


def test_a_smaller_size_takes_effect_while_a_quota_refuses_a_pvc(restricted):
    store = Etcd(restricted, "quota")
    eventually(lambda: not restricted.list("persistentvolumeclaims"))  # of earlier tests
    restricted.kubectl("create", "quota", "claims", "--hard=persistentvolumeclaims=2")
    store.apply(version="3.5.30", **store.small)
    await_message(store, "exceeded quota")
    store.edit(size=1)
    store.wait_for()
    eventually(lambda: store.put(KEYS) or True)
    restricted.patch("quota/claims", {"spec": {"hard": {"persistentvolumeclaims": "1"}}})
    store.edit(size=3)
    await_message(store, "exceeded quota")
    store.edit(size=1)
    store.wait_for()
    store.assert_whole()
    restricted.kubectl("delete", "quota/claims")
    store.remove()


def test_the_last_first_member_restores_a_quorum_that_was_lost_before_it_started(restricted):
    store = Etcd(restricted, "late")
    eventually(lambda: not restricted.list("persistentvolumeclaims"))  # of earlier tests
    restricted.kubectl("create", "quota", "claims", "--hard=persistentvolumeclaims=2")
    store.apply(version="3.5.30", **store.small)
    eventually(lambda: store.namespace.get(store.resource).get("status", {}).get("clusterId"))
    store.delete_pods("late-etcd-1-0", volumes=True)
    restricted.kubectl("delete", "quota/claims")
    store.wait_for()
    eventually(lambda: store.put(KEYS) or True)
    store.assert_whole()
    store.remove()


@pytest.mark.parametrize(
    ("wrong", "corrected"),
    [
        ({"image": "gcr.io/etcd-development/etcd:absent"}, {"image": None}),
        ({"config": {"no-such-flag": "1"}}, {"config": None}),
    ],
    ids=["image", "flag"],
)
def test_a_new_cluster_that_cannot_start_forms_once_its_spec_is_corrected(restricted, wrong, corrected):
    store = Etcd(restricted, f"wrong-{next(iter(wrong))}")
    store.apply(version="3.5.30", **wrong, **store.small)
    store.message("Stalled", reason="Bootstrapping")
    store.edit(**corrected)
    store.wait_for()
    eventually(lambda: store.put(KEYS) or True)
    store.assert_whole()
    store.remove()
