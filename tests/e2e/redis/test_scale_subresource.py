"""`kubectl scale` and Kubernetes' own HorizontalPodAutoscaler, on a real Redis Cluster."""

import json

import pytest

from tests.support import metrics_api
from tests.support.cluster import ROOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create):
    return create("cache")


def scale_of(store):
    return json.loads(store.namespace.kubectl("get", store.resource, "--subresource=scale", "-o", "json").stdout)


def selected(store):
    pods = store.namespace.list("pods", scale_of(store)["status"]["selector"])
    return sorted(pod["metadata"]["name"] for pod in pods)


def test_the_selector_has_the_masters_and_follows_a_failover(store):
    assert scale_of(store)["status"]["replicas"] == 3 and selected(store) == store.masters()
    replica = next(pod for pod, node in store.nodes().items() if node["role"] == "replica")
    store.namespace.kubectl("annotate", store.resource, "rolecall.dev/paused=true")
    store.wait_for("Paused")
    store.cli(replica, "cluster", "failover")
    eventually(lambda: store.cli(replica, "role").startswith("master"))
    store.namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
    eventually(lambda: replica in selected(store))
    store.settle()
    assert selected(store) == store.masters()


@pytest.mark.parametrize(("count", "fix"), [(0, "a minimum of 3"), (2, "a minimum of 3"), (101, "equal to 100")])
def test_a_number_that_the_crd_refuses_changes_nothing(store, count, fix):
    refusal = store.namespace.kubectl("scale", store.resource, f"--replicas={count}", check=False).stderr
    assert "spec.shards" in refusal and fix in refusal
    assert scale_of(store)["spec"]["replicas"] == 3


def test_an_hpa_counts_shards_and_not_pods(store, writing):
    """400 MiB at 100 MiB each need four shards. With all pods in the selector, it would ask for eight."""
    target = {"type": "AverageValue", "averageValue": "100Mi"}
    spec = {
        "scaleTargetRef": {"apiVersion": "rolecall.dev/v1alpha1", "kind": store.KIND, "name": store.name},
        "minReplicas": 3,
        "maxReplicas": 8,
        "metrics": [{"type": "Resource", "resource": {"name": "memory", "target": target}}],
    }
    hpa = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "cache"}}

    def has_reached_its_target():
        status = store.namespace.get("horizontalpodautoscaler/cache")["status"]
        assert "100Mi" in json.dumps(status.get("currentMetrics")), status
        return status

    with metrics_api.serving(store.namespace), writing(store):
        store.namespace.apply(hpa | {"spec": spec})
        status = eventually(has_reached_its_target, timeout=200)
        store.wait_for(timeout=300)
        assert status["currentReplicas"] == status["desiredReplicas"] == 4
        assert store.namespace.get(store.resource)["metadata"]["generation"] == 2
        store.namespace.kubectl("delete", "hpa", "cache")
    store.assert_whole()
    assert len(selected(store)) == scale_of(store)["status"]["replicas"] == 4


def test_a_user_who_may_edit_may_scale(store):
    store.namespace.cluster.kubectl("apply", "-f", ROOT / "deploy/users.yaml")
    for role in ("view", "edit"):
        store.namespace.kubectl("create", "rolebinding", role, f"--clusterrole=rolecall-{role}", f"--user={role}")
    command = ("scale", store.resource, "--replicas=3")
    assert "forbidden" in store.namespace.kubectl(*command, "--as=view", check=False).stderr
    store.namespace.kubectl(*command, "--as=edit")
    assert len(store.wait_for(timeout=300)["status"]["shards"]) == 3
    store.assert_whole()
