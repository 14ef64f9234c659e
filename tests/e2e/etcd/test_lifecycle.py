"""The life of one EtcdCluster, in order. The slow tests in this folder cover traffic and most failures."""

import json

import pytest

from tests.support.cluster import condition
from tests.support.etcd_cluster import KEYS, Etcd
from tests.support.store import resource
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def operator(start_module_operator):
    return start_module_operator(deployed=True)


@pytest.fixture(scope="module")
def store(module_namespace, operator):
    module_namespace.kubectl("label", "ns", module_namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    backup = {"interval": "1h", "keep": 5, "pvc": {"size": "5Gi"}}
    return Etcd(module_namespace, "etcd").create(storage={"size": "2Gi"}, backup=backup)


def test_three_voters_in_three_zones_serve_only_clients_with_a_certificate(store):
    store.assert_whole()
    members = store.members().values()
    assert sorted(member["role"] for member in members) == ["follower", "follower", "leader"]
    assert len({member["zone"] for member in members}) == 3
    assert all(member["healthy"] and member["version"] == "3.5.30" and member["dbSize"] > 0 for member in members)
    assert store.etcdctl("get", "key:1", "--command-timeout=1s", certificate=False, check=False).returncode
    assert store.namespace.kubectl("exec", store.leader(), "--", "etcdctl", "get", "key:1").stdout == "key:1\nvalue 1\n"
    assert "upgrade to 3.5.32 or later first" in store.messages("KnownFaults")[0]


def test_the_first_scheduled_backup_is_taken_at_once(store):
    status = store.wait_for("BackupHealthy")["status"]
    ((name, backup),) = store.backups().items()
    assert (status["backup"]["lastGood"], backup["clusterId"]) == (name, status["clusterId"])
    assert "ownerReferences" not in store.namespace.get("pvc/etcd-etcd-backups")["metadata"]
    eventually(lambda: not store.namespace.list("jobs"))


def test_no_pod_could_bootstrap_a_cluster_or_rejoin_without_data(store):
    initial_clusters = store.namespace.get("configmap/etcd-etcd-members")["data"]
    for pod in store.children("pods").values():
        variables = {entry["name"]: entry.get("value") for entry in pod["spec"]["containers"][0]["env"]}
        state = variables["ETCD_INITIAL_CLUSTER_STATE"]
        assert (state or pod["metadata"]["annotations"]["rolecall.dev/initial-cluster-state"]) == "existing"
        assert pod["metadata"]["name"] not in initial_clusters[pod["metadata"]["name"]]


def test_a_converged_cluster_causes_no_write_and_no_secret_is_logged(store, operator):
    def versions():
        kinds = "pods,persistentvolumeclaims,statefulsets,secrets,configmaps,services"
        return {name: item["metadata"]["resourceVersion"] for name, item in store.children(kinds).items()}

    operator.run_once_more(store.resource)
    before = versions(), store.namespace.get(store.resource)["status"]
    operator.run_once_more(store.resource)
    assert (versions(), store.namespace.get(store.resource)["status"]) == before
    shown = operator.log + json.dumps([before[1], store.namespace.events(store.resource)])
    system = store.material("etcd-etcd-system")
    assert system["operator-password"] not in shown and system["client.key"].splitlines()[1] not in shown
    assert "left to stock" not in operator.log


def test_an_invalid_spec_restarts_nothing_and_a_lost_volume_is_still_replaced(store):
    store.edit(version="3.4.23", config={"data-dir": "/tmp", "--debug": True})
    message = store.message("Stalled", reason="InvalidSpec")
    assert all(part in message for part in ("data is of etcd 3.5", "['data-dir'] cannot be set", "leading dashes"))
    before = store.uids("pods")
    store.delete_pods("etcd-etcd-0-0", volumes=True)
    eventually(lambda: store.members().get("etcd-etcd-3-0", {}).get("healthy"))
    assert condition(store.namespace.get(store.resource), "Available")["status"] == "True"
    store.edit(version="3.5.30", config=None)
    store.assert_whole()
    assert len(store.uids("pods").items() & before.items()) == 2


def test_the_same_name_adopts_the_data_and_the_delete_policy_removes_it(store):
    ids = store.ids()
    store.namespace.kubectl("delete", store.resource, "--cascade=foreground")
    store.apply(version="3.5.30", storage={"size": "2Gi"}, deletionPolicy="Delete")
    store.settle()
    assert (store.ids(), store.read()) == (ids, KEYS)
    store.namespace.kubectl("delete", store.resource)
    eventually(lambda: not store.children("pods,persistentvolumeclaims,secrets"))


@pytest.mark.parametrize(
    ("spec", "field", "fix"),
    [
        ({"version": None}, "spec.version", "Required"),
        ({"version": "v3.5.30"}, "spec.version", "no v"),
        ({"version": "3.5.5"}, "spec.version", "3.5.6 or later"),
        ({"size": 4}, "spec.size", "use an odd number"),
        ({"size": 11}, "spec.size", "less than or equal to 9"),
        ({"maintenance": {"quota": "2gb"}}, "spec.maintenance.quota", "such as 512Mi"),
        ({"maintenance": {"keepHistory": "1d"}}, "spec.maintenance.keepHistory", "such as 1h"),
    ],
)
def test_the_api_server_refuses_an_invalid_spec(module_namespace, spec, field, fix):
    refusal = module_namespace.apply(resource(Etcd.KIND, "bad", {"version": "3.5.30"} | spec), check=False).stderr
    assert field in refusal and fix in refusal
