import json
import time

import pytest

from tests.support.cluster import condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create):
    return create("cache", version="7.4.7")


def setting(store, name):
    """Its value on each node."""
    return {json.loads(store.cli(pod, "--json", "config", "get", name))[name] for pod in store.nodes()}


def test_settings_apply_online_and_removing_one_restores_its_default(store):
    pods = store.uids("pods")
    store.edit(config={"maxmemory": "100mb", "lazyfree-lazy-expire": "true", "timeout": 3600, "activerehashing": False})
    store.wait_for()
    expected = {"maxmemory": "104857600", "lazyfree-lazy-expire": "yes", "timeout": "3600", "activerehashing": "no"}
    assert {name: setting(store, name) for name in expected} == {name: {value} for name, value in expected.items()}

    store.edit(config=None)
    store.wait_for()
    assert [setting(store, name) for name in expected] == [{"0"}, {"no"}, {"0"}, {"yes"}]
    assert store.uids("pods") == pods
    store.assert_whole()


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"maxmemory": "lots"}, "must be a memory value"),
        ({"io-threads": "many"}, "io-threads"),
        ({"no-such": 1}, "no-such"),
    ],
)
def test_a_bad_setting_is_reported_and_reaches_no_pod(store, config, said):
    before = store.uids("pods"), store.namespace.get("configmap/cache-redis-config")["data"]
    store.edit(config=config)
    assert said in store.message("Stalled", reason="InvalidSpec")
    assert condition(store.namespace.get(store.resource), "Available")["status"] == "True"
    assert (store.uids("pods"), store.namespace.get("configmap/cache-redis-config")["data"]) == before
    store.edit(config=None)
    store.wait_for()


def test_a_failed_rollout_stops_at_the_first_pod_and_the_old_spec_heals_it(store, writing):
    before = store.uids("pods")
    with writing(store):
        store.edit(image="redis:no-such-tag")
        assert "cannot pull the image" in store.message("Stalled", reason="RolloutStuck")
        assert len(store.uids("pods").items() & before.items()) == 5
        store.edit(image=None)
        store.wait_for()
    assert len(store.uids("pods").items() & before.items()) == 5
    store.assert_whole()


def test_a_sidecar_that_cannot_start_stops_the_rollout_too(store):
    store.edit(monitoring={"enabled": True, "image": "oliver006/redis_exporter:no-such-tag"})
    assert "container exporter" in store.message("Stalled", reason="RolloutStuck")
    store.edit(monitoring=None)
    store.wait_for()


def test_an_upgrade_halts_where_a_failover_is_denied_and_can_be_rolled_back(store, writing):
    """valkey-io/valkey-operator pull 208."""
    masters = store.masters()
    kept = {pod: store.uids("pods")[f"Pod/{pod}"] for pod in masters}
    # The replicas' pods are new, so the denial must come with them.
    hook = "until sh /etc/rolecall/config/ready.sh; do sleep 0.1; done; " + (
        "REDISCLI_AUTH=$(cat /run/rolecall/operator-password) redis-cli --user rolecall-operator "
        "acl setuser rolecall-operator '-cluster|failover'"
    )
    server = {"name": "server", "lifecycle": {"postStart": {"exec": {"command": ["sh", "-c", hook]}}}}
    with writing(store):
        store.edit(version="8.8.0", podTemplate={"spec": {"containers": [server]}})
        assert "cluster|failover" in store.message(status="False", reason="TaskFailed", timeout=400)
        assert {pod: store.uids("pods")[f"Pod/{pod}"] for pod in masters} == kept
        store.edit(version="7.4.7", podTemplate=None)
        assert store.wait_for(timeout=400)["status"]["version"] == "7.4.7"
    assert {pod: store.uids("pods")[f"Pod/{pod}"] for pod in masters} == kept
    store.assert_whole()


def test_version_resources_and_a_restart_only_setting_roll_without_loss(store, writing):
    before = store.uids("pods")
    with writing(store):
        store.edit(version="8.8.0", resources={"limits": {"memory": "256Mi"}})
        assert store.wait_for(timeout=400)["status"]["version"] == "8.8.0"
        assert setting(store, "maxmemory") == {str(128 * 2**20)}
        between = store.uids("pods")
        store.edit(config={"tcp-backlog": 256})
        store.wait_for(timeout=400)
    assert setting(store, "tcp-backlog") == {"256"}
    assert not set(before.values()) & set(between.values()) and not set(between.values()) & set(
        store.uids("pods").values()
    )
    store.assert_whole()


def test_a_downgrade_is_refused(store):
    before = store.uids("pods")
    store.edit(version="7.4.7")
    assert "cannot load the data that redis 8.8.0 wrote" in store.message("Stalled", reason="InvalidSpec")
    store.delete_pods("cache-shard-0-0")  # it must not come back as the old version
    store.edit(version="8.8.0")
    store.settle()
    assert len(store.uids("pods").items() & before.items()) == 5
    eventually(store.assert_whole)


def test_an_eviction_fails_over_first(store, operator, writing):
    store.settle()
    time.sleep(20)  # A replica may stand for election only once in four node timeouts, and this one just did.
    master = store.masters()[0]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": master}}
    path = f"/api/v1/namespaces/{store.namespace.name}/pods/{master}/eviction"
    eventually(lambda: store.namespace.get("pdb/cache-redis")["status"]["disruptionsAllowed"] == 1)
    old = store.uids("pods")[f"Pod/{master}"]
    with writing(store):
        with operator.away():
            store.namespace.kubectl("create", "--raw", path, "-f", "-", input=json.dumps(eviction))
            eventually(lambda: store.uids("pods").get(f"Pod/{master}") != old)
            assert store.cli(master[:-1] + str(1 - int(master[-1])), "role").startswith("master")
        store.settle()
    eventually(store.assert_whole)


def test_volumes_grow(store):
    store.edit(storage={"size": "2Gi"})
    store.wait_for()
    claims = lambda: store.children("persistentvolumeclaims").values()  # noqa: E731
    eventually(lambda: {claim["status"]["capacity"]["storage"] for claim in claims()} == {"2Gi"})
    store.assert_whole()


@pytest.mark.parametrize(
    ("container", "said"),
    [({"image": "a"}, "give every item of containers a name"), ({"name": "server", "evn": []}, "evn")],
)
def test_a_pod_template_that_kubernetes_would_refuse_does_not_stop_healing(store, container, said):
    store.edit(podTemplate={"spec": {"containers": [container]}})
    assert said in store.message("Stalled", reason="InvalidSpec")
    pod, node = next((pod, node) for pod, node in store.nodes().items() if node["role"] == "replica")
    store.delete_pods(pod, volumes=True)
    eventually(lambda: store.nodes()[pod].get("id", node["id"]) != node["id"] and store.assert_whole())
    store.edit(podTemplate=None)
    store.wait_for()


def test_a_restart_with_no_replicas_says_so_and_loses_nothing(store, writing):
    store.edit(replicasPerShard=0)
    store.wait_for()
    with writing(store, pause=float("inf")):
        store.edit(config={"tcp-backlog": None})
        store.wait_for(timeout=400)
    assert setting(store, "tcp-backlog") == {"511"} and "RestartingWithoutReplica" in store.reasons()
    store.assert_whole()
