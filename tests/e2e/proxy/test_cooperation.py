"""Declared writes, fights over a field, and objects that have another owner."""

import json

import pytest

from tests.support.cluster import condition
from tests.support.project import applying, config_map, probe
from tests.support.waiting import eventually

SHARED = config_map("shared", colour="{{ colour }}", size="{{ size | default('small') }}")
MERGING = f"- kubernetes.core.k8s: {{namespace: '{{{{ ns }}}}', definition: {json.dumps(SHARED)}}}"


def colour(namespace):
    return namespace.get("configmap/shared")["data"]["colour"]


def test_a_watch_is_held_to_the_kinds_that_it_declares(namespace, operate):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "extra"}}
    tasks = applying(config_map("allowed")) + applying(secret)
    operate(tasks, writes=["ConfigMap"])
    namespace.apply(probe())
    said = condition(namespace.wait_for("probe/one", status="False"), "Ready")["message"]
    assert "may not write Secret: add it to `writes`" in said and "{" not in said
    assert namespace.get("configmap/allowed") and not namespace.get("secret/extra")


def test_an_autoscaler_is_fought_three_times_and_can_be_left_the_field(namespace, start_operator):
    operator = start_operator()
    spec = {"image": "nginx:1.30.0", "replicas": 0}
    namespace.apply({"apiVersion": "rolecall.dev/v1alpha1", "kind": "App", "metadata": {"name": "web"}, "spec": spec})
    namespace.wait_for("app/web")

    def scale():
        eventually(lambda: operator.is_idle("web"))
        patch = ("--subresource=scale", "--field-manager=autoscaler", "--type=merge", "-p", '{"spec": {"replicas": 1}}')
        namespace.kubectl("patch", "deployment/web", *patch)

    def deployed():
        return namespace.get("deployment/web")["spec"]

    for _ in range(3):
        scale()
        eventually(lambda: deployed()["replicas"] == 0)
    assert not condition(namespace.get("app/web"), "Conflict")
    scale()
    said = condition(namespace.wait_for("app/web", "Stalled", reason="Conflict"), "Conflict")["message"]
    assert "spec.replicas of Deployment web" in said and "field manager autoscaler" in said

    operator.stop()
    operator = start_operator()
    eventually(lambda: operator.finished("web"))
    namespace.patch("app/web", {"spec": {"env": [{"name": "MORE", "value": "1"}]}})
    namespace.wait_for("app/web", "Conflict")
    assert deployed()["replicas"] == 1 and deployed()["template"]["spec"]["containers"][0]["env"]

    namespace.patch("deployment/web", {"spec": {"replicas": 0}})
    assert not condition(namespace.wait_for("app/web"), "Conflict")
    scale()  # once the fight is over, this is drift again
    eventually(lambda: deployed()["replicas"] == 0)

    namespace.kubectl("annotate", "app/web", "rolecall.dev/leave-fields=replicas")
    assert (
        "KIND:FIELD"
        in condition(namespace.wait_for("app/web", "Stalled", reason="ResourceRefused"), "Ready")["message"]
    )
    advice = next(word for word in said.split() if word.startswith("rolecall.dev/leave-fields=")).rstrip(".")
    scale()
    namespace.kubectl("annotate", "--overwrite", "app/web", advice)
    assert not condition(namespace.wait_for("app/web"), "Conflict") and deployed()["replicas"] == 1


@pytest.mark.parametrize("tasks", [applying(SHARED), MERGING], ids=["applying", "merging"])
def test_two_resources_stop_overwriting_one_field(namespace, operate, tasks):
    namespace.apply(config_map("shared"))
    operator = operate(tasks, overwriteExisting=True)
    namespace.apply(probe("red", colour="red"), probe("blue", colour="blue"))
    (loser,) = eventually(lambda: [each for each in namespace.list("probes") if condition(each, "Conflict")])
    eventually(lambda: operator.is_idle("red") and operator.is_idle("blue"))
    winner = colour(namespace)
    assert "data.colour of ConfigMap shared" in condition(loser, "Conflict")["message"]
    assert f"Probe {namespace.name}/{winner}" in condition(loser, "Conflict")["message"]

    name = loser["metadata"]["name"]
    namespace.kubectl("delete", f"probe/{winner}")
    namespace.patch(f"probe/{name}", {"spec": {"size": "large"}})
    namespace.wait_for(f"probe/{name}", "Conflict")
    assert namespace.get("configmap/shared")["data"] == {"colour": winner, "size": "large"}
    operator.run_once_more(f"probe/{name}")
    assert not condition(namespace.wait_for(f"probe/{name}"), "Conflict") and colour(namespace) == name


@pytest.mark.parametrize("tasks", [applying(SHARED), MERGING], ids=["applying", "merging"])
def test_the_object_of_another_resource_is_not_taken_over(namespace, operate, tasks):
    operate(tasks)
    namespace.apply(probe("first", colour="red"))
    namespace.wait_for("probe/first")
    before = namespace.get("configmap/shared")
    namespace.apply(probe("second", colour="red"))
    namespace.wait_for("probe/second")  # it wants the object as it is
    namespace.apply(probe("second", colour="blue"))
    conflict = condition(namespace.wait_for("probe/second", "Stalled", reason="Conflict"), "Conflict")
    assert conflict["reason"] == "OwnedByAnother" and "ConfigMap shared belongs to Probe first" in conflict["message"]
    assert namespace.get("configmap/shared") == before
    namespace.kubectl("delete", "probe/first")
    assert not condition(namespace.wait_for("probe/second"), "Conflict") and colour(namespace) == "blue"


def test_a_field_that_the_watch_leaves_is_only_set_at_first(namespace, operate):
    operator = operate(applying(SHARED), leaveFields=["ConfigMap:data.colour"])
    namespace.apply(probe(colour="red"))
    namespace.wait_for("probe/one")
    namespace.patch("probe/one", {"spec": {"colour": "blue"}})
    namespace.wait_for("probe/one")
    assert colour(namespace) == "red"
    namespace.patch("configmap/shared", {"data": {"colour": "green", "size": "huge"}})
    eventually(lambda: namespace.get("configmap/shared")["data"] == {"colour": "green", "size": "small"})
    operator.run_once_more("probe/one")
    assert colour(namespace) == "green"
