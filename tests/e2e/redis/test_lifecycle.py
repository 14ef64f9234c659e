"""The life of one RedisCluster, in order, with the operator outside the cluster's network."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.cluster import condition, run
from tests.support.redis_cluster import DATA, Store
from tests.support.waiting import eventually

AWKWARD_TEXT = '{{ 7 * 7 }} "é😀" \\n #: x'
SPEC = {
    "config": {"maxmemory": "100mb", "lazyfree-lazy-expire": True, "timeout": 3600, "syslog-ident": AWKWARD_TEXT},
    "resources": {"requests": {"cpu": "10m"}, "limits": {"memory": "256Mi"}},
    "storage": {"size": "512Mi", "storageClassName": "standard"},
    "podTemplate": {
        "metadata": {"labels": {"team": "shop"}},
        "spec": {"containers": [{"name": "server", "env": [{"name": "NOTE", "value": AWKWARD_TEXT}]}]},
    },
}
CHILDREN = "statefulsets,services,configmaps,poddisruptionbudgets,networkpolicies"
DATA_KINDS = "persistentvolumeclaims,secrets"


@pytest.fixture(scope="module")
def operator(start_module_operator):
    return start_module_operator(environment={"ROLECALL_POD_NETWORK": "port-forward"})


@pytest.fixture(scope="module")
def store(module_namespace, operator):
    module_namespace.kubectl("label", "ns", module_namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    store = Store(module_namespace, "cache")
    store.apply(**SPEC)
    store.wait_for()
    store.ask(write=DATA)
    return store


def test_it_serves_all_slots_evenly_and_status_tells_the_truth(store):
    store.assert_whole()
    resource = store.namespace.get(store.resource)
    assert [shard["slots"] for shard in resource["status"]["shards"]] == ["0-5460", "5461-10921", "10922-16383"]
    assert (resource["status"]["version"], resource["status"]["readyShards"]) == ("8.8.0", 3)
    assert condition(resource, "Available")["status"] == "True"
    assert {"SlotsAssigned", "ReplicasAttached"} <= {each["reason"] for each in store.namespace.events(store.resource)}


def test_replicas_are_apart_from_their_masters_and_masters_are_in_three_zones(store):
    zones = {
        node["metadata"]["name"]: node["metadata"]["labels"]["topology.kubernetes.io/zone"]
        for node in store.namespace.list("nodes")
    }
    host = {pod["metadata"]["name"]: pod["spec"]["nodeName"] for pod in store.children("pods").values()}
    assert all(host[f"cache-shard-{shard}-0"] != host[f"cache-shard-{shard}-1"] for shard in range(3))
    assert len({zones[host[pod]] for pod, node in store.nodes().items() if node["role"] == "master"}) == 3


def test_every_field_has_its_effect_and_text_stays_text(store):
    config = store.ask()["config"]
    expected = {"maxmemory": "104857600", "lazyfree-lazy-expire": "yes", "timeout": "3600", "appendonly": "yes"}
    assert {name: config[name] for name in expected} == expected
    assert config["syslog-ident"] == AWKWARD_TEXT

    pod = store.namespace.get("pod/cache-shard-0-0")
    (server,) = pod["spec"]["containers"]
    assert pod["metadata"]["labels"]["team"] == "shop"
    assert {"name": "NOTE", "value": AWKWARD_TEXT} in server["env"]
    assert server["resources"]["limits"] == {"memory": "256Mi"}
    claim = store.namespace.get("pvc/data-cache-shard-0-0")
    assert claim["spec"]["resources"]["requests"] == {"storage": "512Mi"}
    eventually(lambda: store.namespace.get("pdb/cache-redis")["status"]["disruptionsAllowed"] == 1)


def test_a_client_needs_the_password(store):
    assert "AuthenticationError" in store.ask(login=False, check=False).stderr


def test_a_settled_cluster_causes_no_write(store, operator):
    def state():
        children = store.children(f"{CHILDREN},{DATA_KINDS}")
        versions = {name: child["metadata"]["resourceVersion"] for name, child in children.items()}
        events = [event["metadata"]["resourceVersion"] for event in store.namespace.events(store.resource)]
        return versions, events, store.namespace.get(store.resource)["status"], operator.log.count(": changed: ")

    eventually(lambda: operator.is_idle(store.name))
    before = state()
    operator.run_once_more(store.resource)
    assert state() == before


def test_no_password_is_shown_anywhere(store, operator):
    shown = [
        operator.log,
        json.dumps(store.namespace.list(f"redisclusters,events,pods,{CHILDREN}")),
        store.namespace.kubectl("logs", "--selector=app.kubernetes.io/instance=cache", "--tail=-1").stdout,
    ]
    commands = [" ".join(process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])]
    assert any("redis-server" in command for command in commands)
    passwords = [store.secret("redis-system", f"{user}-password") for user in ("operator", "replication")]
    passwords.append(store.secret("auth", "password"))
    assert len(set(passwords)) == 3
    assert not any(password in text for password in passwords for text in shown + commands)


@pytest.mark.parametrize(
    ("module", "change", "outcome"),
    [
        ("redis_meet", {"id": "0" * 40}, "cache-shard-0-0: expected node 0000"),
        ("redis_slots", {"slots": [[16000, 16383]]}, "slots 16000-16383 belong to another node"),
    ],
)
def test_a_module_refuses_a_plan_that_does_not_fit_the_nodes(store, tmp_path, module, change, outcome):
    nodes = [
        node | {"ip": store.namespace.get(f"pod/{pod}")["status"]["podIP"], "slots": []}
        for pod, node in store.nodes().items()
    ]
    arguments = {
        "namespace": store.namespace.name,
        "password": store.secret("auth", "password"),
        "nodes": [nodes[0] | change, *nodes[1:]],
    }
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{f"rolecall.ops.{module}": arguments}]}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    command = [Path(sys.executable).with_name("ansible-playbook"), tmp_path / "play.yml"]
    environment = store.namespace.cluster.environment | {"ROLECALL_POD_NETWORK": "port-forward"}
    result = run(command, env=environment, input="", check=False)
    assert result.returncode != 0
    assert outcome in result.stdout


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"tls": {"enabled": True}}, "spec.tls.enabled: .* cannot change"),
        ({"storage": {"storageClassName": "other"}}, "spec.storage.storageClassName: .* cannot change"),
    ],
)
def test_an_edit_that_cannot_be_carried_out_is_refused(store, spec, message):
    with pytest.raises(AssertionError, match=message):
        store.edit(**spec)


def test_a_shard_is_added_and_removed(store):
    for shards in (4, 3):
        store.edit(shards=shards)
        assert len(store.wait_for()["status"]["shards"]) == shards
        store.assert_whole()


def test_a_deleted_master_returns_on_its_volume(store, operator):
    before = store.nodes()
    master = next(pod for pod, node in before.items() if node["role"] == "master")
    store.namespace.kubectl("delete", "pod", master)
    eventually(lambda: condition(store.namespace.get(f"pod/{master}") or {}, "Ready").get("status") == "True")
    operator.run_once_more(store.resource)
    store.wait_for()
    assert store.nodes()[master]["id"] == before[master]["id"]
    store.assert_whole()


def test_retained_data_is_adopted_by_the_same_name(store):
    def identities():
        return store.uids(DATA_KINDS), store.secret("auth", "password"), [n["id"] for n in store.nodes().values()]

    def addresses():
        return {pod["status"]["podIP"] for pod in store.children("pods").values()}

    before, old_addresses = identities(), addresses()
    store.namespace.kubectl("delete", store.resource)
    eventually(lambda: not store.children(f"{CHILDREN},pods"))

    store.apply(**SPEC, deletionPolicy="Delete")
    store.wait_for()
    assert not addresses() & old_addresses
    assert identities() == before
    store.assert_whole()


def test_a_change_back_to_retain_holds_though_the_operator_has_not_seen_it(store, operator, start_module_operator):
    before = store.uids(DATA_KINDS)
    operator.stop()
    store.edit(deletionPolicy="Retain")
    store.namespace.kubectl("delete", store.resource, "--cascade=foreground", "--wait=false")
    start_module_operator()
    eventually(lambda: not store.namespace.get(store.resource) and not store.children(f"{CHILDREN},pods"))
    assert store.uids(DATA_KINDS) == before
    assert not any("deletionTimestamp" in entry["metadata"] for entry in store.children(DATA_KINDS).values())

    store.apply(**SPEC, deletionPolicy="Delete")
    store.wait_for()
    store.assert_whole()


def test_losing_the_system_secret_stalls_but_clients_are_served(store):
    name = f"secret/{store.name}-redis-system"
    saved = store.namespace.get(name)
    store.namespace.kubectl("delete", name)
    assert "Restore it" in condition(store.wait_for("Stalled"), "Ready")["message"]
    assert store.namespace.get(name) is None

    kept = ("name", "labels", "annotations")
    store.namespace.apply(saved | {"metadata": {key: saved["metadata"][key] for key in kept}})
    store.wait_for()
    store.assert_whole()


def test_deletion_policy_delete_removes_everything(store):
    store.namespace.kubectl("delete", store.resource)
    eventually(lambda: not store.children(f"{CHILDREN},{DATA_KINDS},pods"))
