"""Defaults that depend on a RedisCluster's namespace: who may connect, and how much memory a server may use."""

import uuid

import pytest

from tests.support.cluster import Namespace
from tests.support.redis_cluster import DATA, Store
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

SMALL = {"replicasPerShard": 0, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}
MEBIBYTE = 2**20


def policy(name, **spec):
    spec = {"podSelector": {}, "policyTypes": ["Ingress"]} | spec
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": name}, "spec": spec}


@pytest.fixture
def outsider(cluster):
    namespace = Namespace(cluster, f"outside-{uuid.uuid4().hex[:8]}")
    cluster.kubectl("create", "namespace", namespace.name)
    yield namespace
    cluster.kubectl("delete", "namespace", namespace.name, "--wait=false")


def start_client(namespace, labels):
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    namespace.kubectl("run", "client", "--image=busybox:1.37.0", f"--labels={labels}", "--", "sleep", "3600")
    namespace.kubectl("wait", "--for=condition=Ready", "pod/client", "--timeout=120s")


@pytest.mark.parametrize("where", [{"inside": True}, {"deployed": True}], ids=["outside-a-pod", "in-a-pod"])
def test_its_network_policy_never_opens_a_default_deny_namespace(namespace, outsider, start_operator, where):
    namespace.apply(policy("deny-all"))
    start_operator(**where)
    store = Store(namespace, "cache")
    store.apply(**SMALL)
    start_client(namespace, "app=shop")
    start_client(outsider, "app.kubernetes.io/name=rolecall")
    store.wait_for()
    store.back_up("through-the-policy")
    address = namespace.get("pod/cache-shard-0-0")["status"]["podIP"]

    def reaches(home, port=6379):
        command = ("sh", "-c", f"nc -w 2 {address} {port} < /dev/null")
        return home.kubectl("exec", "client", "--", *command, check=False).returncode == 0

    assert not reaches(namespace) and not reaches(outsider)
    namespace.apply(policy("shop", ingress=[{"from": [{"podSelector": {}}], "ports": [{"port": 6379}]}]))
    eventually(lambda: reaches(namespace))
    assert not reaches(outsider) and not reaches(namespace, 16379)

    namespace.kubectl("delete", "networkpolicy", "deny-all", "shop")
    eventually(lambda: reaches(outsider) and not reaches(outsider, 16379))
    store.edit(config={"port": 1})
    store.wait_for("Stalled", reason="InvalidSpec")
    namespace.apply(policy("later", podSelector={"matchLabels": {"app.kubernetes.io/instance": "cache"}}))
    eventually(lambda: not reaches(outsider))


def test_maxmemory_is_half_of_the_limit_that_the_container_really_has(namespace, start_operator):
    limits = [{"type": "Container", "default": {"memory": "200Mi"}}]
    namespace.apply({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "all"}, "spec": {"limits": limits}})
    operator = start_operator(inside=True)
    store = Store(namespace, "cache")

    def maxmemory():
        return {int(store.cli(pod, "config", "get", "maxmemory").split()[-1]) for pod in store.nodes()}

    store.apply(**SMALL)
    store.wait_for()
    store.ask(write=DATA)
    assert maxmemory() == {100 * MEBIBYTE}

    server = {"name": "server", "resources": {"limits": {"memory": "512Mi"}}}
    store.edit(podTemplate={"spec": {"containers": [server]}})
    store.wait_for()
    assert maxmemory() == {256 * MEBIBYTE}
    store.edit(config={"maxmemory": "70mb"})
    store.wait_for()
    assert maxmemory() == {70 * MEBIBYTE}
    store.edit(config=None)
    store.wait_for()
    assert maxmemory() == {256 * MEBIBYTE}
    store.assert_whole()

    operator.stop()
    store.delete_pods("cache-shard-0-0")
    eventually(lambda: store.cli("cache-shard-0-0", "config", "get", "maxmemory", check=False))
    assert maxmemory() == {256 * MEBIBYTE}
