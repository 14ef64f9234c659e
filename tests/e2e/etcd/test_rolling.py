import re
import uuid

import pytest
import yaml

from tests.support import monitoring
from tests.support.cluster import condition
from tests.support.etcd_cluster import KEYS
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

MIB = 2**20


@pytest.fixture(scope="module")
def store(create_etcd):
    return create_etcd("store", version="3.4.16", maintenance={"quota": "16Mi"})


def fill(store, name):
    """Writes a value of 1 MiB under name(0), name(1) and so on, until etcd refuses."""
    for number in range(40):
        if "space exceeded" in store.etcdctl("put", name(number), input="x" * MIB, check=False).stderr:
            return
    raise AssertionError("the quota was never reached")


def test_history_that_fills_the_quota_is_compacted_away(store, operator):
    """bitnami/charts 8547."""
    pods = store.uids("pods"), store.restarts()
    with operator.away():
        fill(store, lambda _: "one")
        for pod in store.children("pods").values():
            probe = pod["spec"]["containers"][0]["readinessProbe"]["httpGet"]["path"]
            path = f"/api/v1/namespaces/{store.namespace.name}/pods/{pod['metadata']['name']}:2381/proxy{probe}"
            assert '"true"' in store.namespace.kubectl("get", "--raw", path).stdout
        assert store.read() == KEYS
    eventually(lambda: "AlarmDisarmed" in store.reasons())
    store.put(KEYS)
    store.assert_whole()
    assert (store.uids("pods"), store.restarts()) == pods


def test_keys_that_fill_the_quota_stall_the_cluster_until_it_is_raised(store, operator):
    """etcd-io/etcd 14497."""

    def is_full_for_good():
        """The first defragmentations still free a little space, so it takes several rounds."""
        fill(store, lambda _: f"bulk:{uuid.uuid4()}")
        operator.current.run_once_more(store.resource)
        ready = condition(store.wait_for("Reconciling", status="False"), "Ready")
        return ready["reason"] == "QuotaExceeded"

    eventually(is_full_for_good)
    assert "Raise spec.maintenance.quota" in store.message("Stalled", reason="QuotaExceeded")
    before = operator.current.log.count("changed: steps")
    operator.current.run_once_more(store.resource)
    assert operator.current.log.count("changed: steps") == before
    assert store.read() == KEYS
    store.edit(maintenance={"quota": "64Mi"})
    store.wait_for()
    store.put(KEYS)


def test_members_are_defragmented_one_by_one_and_never_as_the_leader(store, operator, writing):
    store.etcdctl("del", "--prefix", "bulk:")
    store.etcdctl("compact", "--physical", store.ask("get", "one", "--keys-only")["header"]["revision"])
    leader = store.leader()
    with writing(store):
        store.edit(maintenance={"defragmentAbove": "8Mi"})
        eventually(lambda: all(member["dbSize"] < 8 * MIB for member in store.members().values()))
        store.wait_for()
    assert store.leader() != leader
    store.assert_whole()


def test_a_patch_release_goes_to_the_followers_first(store, writing):
    leader, ids = store.leader(), store.ids()
    with writing(store):
        store.edit(version="3.4.23")
        assert store.wait_for()["status"]["version"] == "3.4.23"
    started = sorted(store.children("pods").values(), key=lambda pod: pod["metadata"]["creationTimestamp"])
    assert started[-1]["metadata"]["name"] == leader and store.ids() == ids
    store.assert_whole()


def test_no_healthy_member_is_stopped_while_another_is_down(store, operator, writing):
    """gardener/etcd-druid 588. The first member is kept down by a quota that allows it no new pod."""
    first = next(iter(store.ids()))
    kept = {pod: uid for pod, uid in store.uids("pods").items() if pod != f"Pod/{first}"}
    store.namespace.kubectl("create", "quota", "full", "--hard=pods=2")
    eventually(lambda: "used" in store.namespace.get("quota/full")["status"])
    with writing(store):
        store.delete_pods(first)
        store.edit(resources={"requests": {"cpu": "20m"}})
        store.wait_for(status="False", reason="MemberDown")
        operator.current.run_once_more(store.resource)
        assert store.uids("pods") == kept
        store.namespace.kubectl("delete", "quota", "full")
        store.settle()
    assert not store.uids("pods").items() & kept.items()
    store.assert_whole()


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"image": "gcr.io/etcd-development/etcd:absent"}, "cannot pull the image"),
        ({"config": {"no-such-flag": "{{ 1 }} $(POD_NAME)"}}, "exited with status 2"),
    ],
)
def test_a_bad_spec_stops_at_the_first_member_and_the_old_one_heals_it(store, operator, writing, spec, expected):
    ids, before = store.ids(), store.uids("pods")
    with writing(store):
        store.edit(healing={"graceSeconds": 0}, **spec)
        eventually(lambda: expected in store.message("Stalled", reason="RolloutStuck"))
        operator.current.run_once_more(store.resource)
        store.edit(**dict.fromkeys(spec))
        store.settle()
    assert store.ids() == ids and len(store.uids("pods").items() & before.items()) == 2
    store.assert_whole()


def test_a_pod_lost_during_a_stuck_rollout_comes_back_on_its_old_template(store):
    store.edit(image="gcr.io/etcd-development/etcd:absent")
    store.wait_for("Stalled", reason="RolloutStuck")
    store.delete_pods(store.leader())
    eventually(store.read)
    store.edit(image=None)
    store.assert_whole()


@pytest.mark.parametrize(
    ("container", "expected"),
    [({"image": "a"}, "give every item of containers a name"), ({"name": "server", "evn": []}, "evn")],
)
def test_an_invalid_pod_template_changes_no_statefulset_or_pod(store, container, expected):
    before = store.children("statefulsets").keys(), store.uids("pods")
    store.edit(podTemplate={"spec": {"containers": [container]}})
    assert expected in store.message("Stalled", reason="InvalidSpec")
    assert (store.children("statefulsets").keys(), store.uids("pods")) == before
    store.edit(podTemplate=None)
    store.wait_for()


def test_volumes_grow_and_the_metrics_give_what_the_alerts_need(store, cluster):
    monitoring.install_crds(store.namespace)
    store.edit(monitoring={"prometheusOperator": True}, storage={"size": "9Gi"})
    store.wait_for()
    rules = store.namespace.get("prometheusrule/store-etcd")["spec"]
    assert "SUCCESS: 5 rules found" in monitoring.check_rules(cluster, rules)
    path = f"/api/v1/namespaces/{store.namespace.name}/pods/{store.leader()}:2381/proxy/metrics"
    metrics = cluster.kubectl("get", "--raw", path).stdout
    assert all(f"\n{name}" in metrics for name in re.findall(r"(etcd_\w+)\{", yaml.safe_dump(rules)))
    pvcs = store.children("persistentvolumeclaims").values()
    assert {pvc["spec"]["resources"]["requests"]["storage"] for pvc in pvcs} == {"9Gi"}


def test_corrupt_is_never_disarmed(store, operator):
    member = store.followers()[0]

    store.post("maintenance/alarm", action="ACTIVATE", alarm="CORRUPT")  # etcd often names no member
    pods = store.uids("pods")
    store.edit(size=5)
    assert "CORRUPT names the cluster" in store.message("Stalled", reason="Corrupt")
    operator.current.run_once_more(store.resource)
    assert condition(store.namespace.get(store.resource), "Available")["status"] == "False"
    assert store.uids("pods") == pods
    assert "CORRUPT" in store.namespace.kubectl("exec", member, "--", "etcdctl", "alarm", "list").stdout
    store.edit(size=3)
    store.namespace.kubectl("exec", member, "--", "etcdctl", "alarm", "disarm")
    store.assert_whole()
