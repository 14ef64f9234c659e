"""Both stores on a locked-down cluster: their pods fit its rules, and status quotes what it refuses."""

import json

import pytest

from tests.contract.kinds import KINDS, RedisContract
from tests.support.cluster import condition
from tests.support.processes import frozen
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

MIRROR = "private.example/team"
LIMITED = {"requests": {"cpu": "10m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "512Mi"}}
LABELLED = {"metadata": {"labels": {"team": "shop"}}}  # any template is tried with a dry run first


@pytest.fixture(params=KINDS, ids=lambda kind: kind.ID)
def store(request, namespace):
    assert namespace.cluster.strict
    return request.param(namespace, "cache")


def limit(namespace, name, hard):
    namespace.kubectl("create", "quota", name, f"--hard={hard}")
    eventually(lambda: namespace.get(f"quota/{name}").get("status"))


def wait_for_message(store, text):
    def check():
        ready = condition(store.namespace.get(store.resource), "Ready")
        assert text in ready.get("message", ""), ready
        return ready

    print(ready := eventually(check))
    return ready


def own_images(store):
    pods = store.children("pods").values()
    return {each["image"] for pod in pods for each in pod["spec"]["containers"] if each["name"] != "mesh-proxy"}


def test_each_refusal_is_quoted_until_the_store_fits(store, namespace, start_operator):
    start_operator(deployed=True)
    limit(namespace, "few", "services=0")
    limit(namespace, "claims", "persistentvolumeclaims=0")
    limit(namespace, "limits", "limits.cpu=50,limits.memory=50Gi")
    store.declare(
        podTemplate=LABELLED, tls={"enabled": True}, monitoring={"enabled": True} if store.ID == "redis" else {}
    )
    for quota in ("few", "claims"):
        assert wait_for_message(store, f"exceeded quota: {quota}")["status"] == "False"
        namespace.kubectl("delete", "quota", quota)
    wait_for_message(store, "must specify limits.cpu for: ")
    store.wait_for("Stalled", reason="PodRefused")

    store.edit(resources=LIMITED)
    store.wait_for()
    eventually(lambda: store.write(store.DATA) or True)
    store.assert_holds(store.DATA)  # with TLS, by names in the cluster's own domain
    first = namespace.get(f"namespace/{namespace.name}")["metadata"]["annotations"]["openshift.io/sa.scc.uid-range"]
    users = {pod["spec"]["containers"][0]["securityContext"]["runAsUser"] for pod in store.children("pods").values()}
    assert users == {int(first.partition("/")[0])}


def test_a_rollout_stops_at_a_refused_pod_and_ends_when_the_edit_is_undone(store, namespace, start_operator):
    start_operator(deployed=True)
    store.start(**store.REDUNDANT)
    pods, volumes = store.uids("pods"), store.uids("pvc")
    store.edit(podTemplate={"spec": {"securityContext": {"runAsUser": 1234}}})
    print(message := store.message("Stalled", reason="PodRefused"))
    assert "1234" in message and "denied the request" in message
    store.assert_holds(store.DATA)
    assert len(pods.items() - store.uids("pods").items()) == 1

    store.edit(podTemplate=None)
    store.wait_for()
    store.assert_holds(store.DATA)
    assert len(pods.items() - store.uids("pods").items()) == 1 and store.uids("pvc") == volumes


def test_the_registry_moves_every_image_and_restarts_nothing(store, namespace, start_operator):
    login = ("--docker-server=private.example", "--docker-username=sandbox", "--docker-password=sandbox")
    namespace.kubectl("create", "secret", "docker-registry", "pull", *login)
    operator = start_operator(f"--registry={MIRROR}/{store.ID}", deployed=True)
    store.declare()
    wait_for_message(store, "no basic auth credentials")
    operator.stop()

    operator = start_operator(f"--registry={MIRROR}/{store.ID}", "--image-pull-secret=pull", deployed=True)
    store.start()
    assert all(image.startswith(f"{MIRROR}/{store.ID}/") for image in own_images(store))
    pods = store.uids("pods")
    operator.stop()

    start_operator("--registry=mirror.example", deployed=True).run_once_more(store.resource)
    store.wait_for()
    assert store.uids("pods") == pods
    store.delete_pods(f"cache-{store.FIRST_POD}")
    eventually(lambda: any(image.startswith("mirror.example/") for image in own_images(store)))
    store.assert_holds(store.DATA)


def test_a_namespaces_admin_gets_the_operators_plan(namespace, start_operator, tmp_path):
    """That person can neither read the operator's Lease nor set blockOwnerDeletion."""
    start_operator("--registry=mirror.example")
    kubeconfig = namespace.kubeconfig_of("dev", tmp_path)
    namespace.kubectl("create", "rolebinding", "dev", "--clusterrole=admin", f"--serviceaccount={namespace.name}:dev")
    (tmp_path / "first.json").write_text(json.dumps(resource("RedisCluster", "first", {})))
    planned = namespace.rolecall("plan", "-f", tmp_path / "first.json", f"--kubeconfig={kubeconfig}", check=False)
    assert "You may not read the operator's settings" in planned.stdout

    store = RedisContract(namespace, "cache").start()
    spec = namespace.get(store.resource)["spec"] | {"shards": 4}
    (tmp_path / "more.json").write_text(json.dumps(resource(store.KIND, store.name, spec)))
    (plan,) = namespace.ask("plan", "-f", tmp_path / "more.json", f"--kubeconfig={kubeconfig}")["plans"]
    shards = {each["object"].rpartition("/")[2]: each for each in plan["objects"] if "StatefulSet" in each["object"]}
    assert list(shards) == ["cache-shard-3"], plan
    assert "mirror.example/library/redis" in shards["cache-shard-3"]["diff"]

    (tmp_path / "new.json").write_text(json.dumps(resource(store.KIND, "new", spec)))
    planned = namespace.rolecall(
        "plan", "-f", tmp_path / "new.json", "--diff", f"--kubeconfig={kubeconfig}", check=False
    )
    assert "mirror.example/library/redis" in planned.stdout and "You may not read" not in planned.stdout

    with frozen(store, pod := store.primary()):  # a run now reads the nodes, which that person may not
        eventually(lambda: condition(namespace.get(f"pod/{pod}"), "Ready")["status"] == "False")
        planned = namespace.rolecall("plan", store.resource, f"--kubeconfig={kubeconfig}", check=False)
    assert "The next run" in planned.stdout and "forbidden" not in planned.stdout and "gone" not in planned.stdout
