"""The edits that a team makes to the runbook: a hold, a condition on a step, and a task of its own."""

import time

import pytest

from tests.support import overlay
from tests.support.cluster import ROOT, condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

BEFORE_THE_STEPS = "    # Of these steps, only the first"
TASKS = """\
    - name: Remove no member during a change freeze
      rolecall.ops.hold: {step: remove_member, reason: ChangeFreeze, message: No member is removed during the freeze.}
      when: query('kubernetes.core.k8s', kind='ConfigMap', namespace=cr.metadata.namespace, resource_name='freeze') != []

    - name: Hold the step that an annotation names
      rolecall.ops.hold: {step: "{{ cr.metadata.annotations.hold }}", reason: NotNow, message: Not now.}
      when: cr.metadata.annotations.hold is defined

    - name: Change the spec after the run has read it
      kubernetes.core.k8s:
        state: patched
        definition:
          apiVersion: "{{ cr.apiVersion }}"
          kind: EtcdCluster
          metadata: {name: "{{ cr.metadata.name }}", namespace: "{{ cr.metadata.namespace }}"}
          spec: {size: 3}
      when: cr.spec.size == 1 and 'undo' in cr.metadata.labels | default({})

"""
SCALE_IN = "when: etcd.is_stable and etcd.surplus_voters | length > 0"


@pytest.fixture(scope="module")
def operator(start_module_operator, tmp_path_factory):
    folder, path = tmp_path_factory.mktemp("overlay"), "roles/etcd_cluster/tasks/main.yml"
    text = (ROOT / path).read_text().replace(BEFORE_THE_STEPS, TASKS + BEFORE_THE_STEPS)
    (folder / path).parent.mkdir(parents=True)
    (folder / path).write_text(text.replace(SCALE_IN, SCALE_IN + " and 'skip' not in cr.metadata.labels | default({})"))
    overlay.record(folder)
    return start_module_operator(f"--overlay={folder}", inside=True)


@pytest.fixture(scope="module")
def store(create_etcd):
    return create_etcd("store", size=3)


def assert_untouched(store, ids):
    pods = store.children("pods").values()
    assert [pod["metadata"]["labels"]["rolecall.dev/voter"] for pod in pods] == ["true"] * 3
    assert not any("rolecall.dev/removed" in pvc["metadata"]["annotations"] for pvc in store.children("pvc").values())
    assert store.ids() == ids and "MemberRemoved" not in store.reasons()


def test_a_step_that_a_condition_skips_does_nothing_and_the_store_is_not_ready(store, operator):
    ids = store.ids()
    store.namespace.kubectl("label", store.resource, "skip=yes")
    store.edit(size=1)
    assert "has 3 members, and spec.size is 1" in store.message(status="False", reason="StepSkipped")
    time.sleep(15)  # long enough for a fast requeue to show
    assert operator.log.count("StepSkipped") <= 3
    assert_untouched(store, ids)
    store.edit(size=3)
    store.wait_for()
    store.namespace.kubectl("label", store.resource, "skip-")


def test_no_member_is_removed_for_a_spec_that_changed_during_the_run(store, operator):
    ids = store.ids()
    store.namespace.kubectl("label", store.resource, "undo=yes")
    store.edit(size=1)
    eventually(lambda: "The resource changed during the run" in operator.log)
    store.wait_for()
    assert_untouched(store, ids)
    store.namespace.kubectl("label", store.resource, "undo-")


def test_a_hold_whose_condition_reads_no_other_object_ends_too(store):
    store.namespace.kubectl("annotate", store.resource, "hold=roll_member")
    store.edit(config={"snapshot-count": 4000})
    assert "Held back: Restarting" in store.message(status="False", reason="NotNow")
    store.namespace.kubectl("annotate", store.resource, "hold-")  # this starts no run
    store.assert_whole()


def test_a_hold_shows_its_reason_while_a_rollout_goes_on_and_ends_by_itself(store):
    ids, pods = store.ids(), set(store.uids("pods").values())
    store.namespace.kubectl("create", "configmap", "freeze")
    store.edit(size=1, config={"snapshot-count": 5000})
    eventually(lambda: not pods & set(store.uids("pods").values()), timeout=300)
    message = store.message(status="False", reason="ChangeFreeze")
    assert "No member is removed during the freeze. Held back: Removing store-etcd-" in message
    assert condition(store.namespace.get(store.resource), "Held")["reason"] == "ChangeFreeze"
    assert_untouched(store, ids)

    store.namespace.kubectl("delete", "configmap", "freeze")
    store.assert_whole()
    assert len(store.ids()) == 1 and not condition(store.namespace.get(store.resource), "Held")
