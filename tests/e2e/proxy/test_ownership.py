"""What any native role may do to an object that it did not create, and how it gets its own objects back."""

import json

import pytest

from tests.support.cluster import condition
from tests.support.project import applying, config_map, probe
from tests.support.waiting import eventually

PAGE = config_map("page", colour="{{ colour }}")
LABELLED = {"name": "page", "labels": {"app.kubernetes.io/instance": "one", "app.kubernetes.io/managed-by": "rolecall"}}


def task(definition, **options):
    return f"- kubernetes.core.k8s: {json.dumps({'namespace': '{{ ns }}', 'definition': definition} | options)}\n"


@pytest.mark.parametrize(
    "tasks",
    [
        applying(PAGE),
        task(PAGE | {"metadata": LABELLED}, apply=True, server_side_apply={"field_manager": "gentle"}),
        task(PAGE, apply=True),
        task(PAGE, force=True),
    ],
    ids=["forced-apply", "apply-with-our-labels", "client-side-apply", "replace"],
)
def test_an_object_that_was_there_first_is_not_overwritten(namespace, operate, tasks):
    namespace.kubectl("create", "configmap", "page", "--from-literal=mine=kept")
    before = namespace.get("configmap/page")
    operate(tasks)
    namespace.apply(probe(colour="red"))
    said = condition(namespace.wait_for("probe/one", "Stalled", reason="NameTaken"), "Ready")["message"]
    assert "ConfigMap page was not created for this resource" in said
    assert namespace.get("configmap/page") == before

    namespace.kubectl("delete", "configmap/page")
    assert not condition(namespace.wait_for("probe/one"), "Conflict")
    namespace.patch("probe/one", {"spec": {"colour": "blue"}})
    namespace.wait_for("probe/one")
    assert namespace.get("configmap/page")["data"] == {"colour": "blue"}


def test_a_patch_is_deliberate_and_a_retained_object_stays_with_its_creator(namespace, operate):
    namespace.apply(config_map("page", mine="kept"))
    vault = config_map("vault", colour="{{ colour }}")
    vault["metadata"]["annotations"] = {"rolecall.dev/retain": "true"}
    operate(task(config_map("page", seen="yes"), state="patched") + applying(vault))
    namespace.apply(probe("first", colour="red"))
    namespace.wait_for("probe/first")
    page = namespace.get("configmap/page")
    assert page["data"] == {"mine": "kept", "seen": "yes"} and "ownerReferences" not in page["metadata"]
    assert (
        "Prune=false" in namespace.get("configmap/vault")["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]
    )

    namespace.kubectl("delete", "probe/first")
    namespace.apply(probe("second", colour="red"))
    namespace.wait_for("probe/second")  # it wants the object as it is
    namespace.apply(probe("second", colour="blue"))
    said = condition(namespace.wait_for("probe/second", "Stalled", reason="NameTaken"), "Ready")["message"]
    assert "ConfigMap vault belongs to Probe first" in said
    namespace.apply(probe("first", colour="green"))
    namespace.wait_for("probe/first")
    assert namespace.get("configmap/vault")["data"] == {"colour": "green"}


def test_an_orphan_is_adopted_even_if_it_is_only_read_and_a_copy_is_not(namespace, operate):
    found = "query('kubernetes.core.k8s', kind='ConfigMap', namespace=ns) | selectattr('metadata.name', 'eq', 'page')"
    operate(task(PAGE) + f'  when: "{found} | length == 0"')
    namespace.apply(probe(colour="red"))
    namespace.wait_for("probe/one")
    namespace.kubectl("delete", "probe/one", "--cascade=orphan")
    annotations = namespace.get("configmap/page")["metadata"]["annotations"]
    namespace.apply(config_map("copy") | {"metadata": {"name": "copy", "annotations": annotations}})

    namespace.apply(probe(colour="red"))
    uid = namespace.wait_for("probe/one")["metadata"]["uid"]
    assert [owner["uid"] for owner in namespace.get("configmap/page")["metadata"]["ownerReferences"]] == [uid]
    assert "ownerReferences" not in namespace.get("configmap/copy")["metadata"]


def test_a_condition_that_a_failed_run_did_not_check_is_unknown(namespace, operate):
    operate("""
        - rolecall.ops.report: {conditions: [{type: Early, status: true, reason: Seen}]}
        - block:
            - {name: Count the disks, ansible.builtin.assert: {that: not broken, fail_msg: a disk is gone}}
          rescue:
            - ansible.builtin.fail: {msg: "{{ ansible_failed_result.msg }}"}
        - rolecall.ops.report: {conditions: [{type: Late, status: true, reason: Seen}]}
    """)

    def states():
        return [condition(namespace.get("probe/one"), name).get("status") for name in ("Early", "Late")]

    namespace.apply(probe(broken=False))
    namespace.wait_for("probe/one")
    namespace.apply(probe(broken=True))
    failed = namespace.wait_for("probe/one", status="False", reason="TaskFailed")
    assert condition(failed, "Ready")["message"].startswith("Task 'Count the disks' (roles/probe/tasks/main.yml:3)")
    assert states() == ["True", "Unknown"]
    namespace.apply(probe(broken=False))
    eventually(lambda: states() == ["True", "True"])
    namespace.kubectl("annotate", "probe/one", "rolecall.dev/paused=true")
    eventually(lambda: states() == ["Unknown", "Unknown"])
