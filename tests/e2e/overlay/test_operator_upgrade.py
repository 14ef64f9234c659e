"""An overlay that the last release stored, when the current operator takes over."""

import sys

import pytest

from tests.support.cluster import condition, run
from tests.support.etcd_cluster import Etcd
from tests.support.overlay import write
from tests.support.released import released_files
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

MAIN = "roles/app/tasks/main.yml"


@pytest.fixture
def start_released(namespace, start_operator, tmp_path):
    """Starts the released operator, and publishes an overlay of one file with the released command."""

    def start(file, text):
        tree = released_files(tmp_path)
        released = ("env", f"PYTHONPATH={tree / 'operator'}", sys.executable, "-m", "rolecall")
        operator = start_operator(f"--overlay=configmap:{namespace.name}/roles", project=tree, program=released)
        old = write(tmp_path / "old", {file: text})
        run([*released, "publish", old, f"--to={namespace.name}/roles"], cwd=tree, env=namespace.cluster.environment)
        return operator

    return start


@pytest.mark.parametrize("publishes_first", [True, False])
def test_old_edits_are_never_mixed_in_and_new_ones_take_their_place(
    namespace, start_operator, start_released, tmp_path, publishes_first
):
    def message(condition_type):
        return condition(namespace.get("app/web"), condition_type)["message"]

    operator = start_released(MAIN, "- rolecall.ops.report: {message: The old edit.}")
    spec = {"image": "nginx:1.30.0", "replicas": 0}
    namespace.apply({"apiVersion": "rolecall.dev/v1alpha1", "kind": "App", "metadata": {"name": "web"}, "spec": spec})
    assert condition(namespace.wait_for("app/web"), "Ready")["message"] == "The old edit."

    (new := tmp_path / "new").mkdir()
    namespace.cluster.rolecall("role", "copy", "app", "tasks/main.yml", cwd=new)
    write(new, {MAIN: "- rolecall.ops.report: {message: The new edit.}"})
    if publishes_first:
        assert "still run revision" in namespace.rolecall("publish", cwd=new, check=False).stdout
        assert message("Ready") == "The old edit."
    operator.stop()
    operator = start_operator(f"--overlay=configmap:{namespace.name}/roles")
    if not publishes_first:
        namespace.wait_for("app/web", "RolesCurrent", "False", "EditsNotApplied")
        assert "rolecall role copy app" in message("RolesCurrent") and "replicas are available" in message("Ready")
        namespace.rolecall("publish", cwd=new)
    eventually(lambda: message("Ready") == "The new edit.")
    assert condition(namespace.get("app/web"), "RolesCurrent")["status"] == "True"
    assert ("replicas are available" in operator.log) is not publishes_first


def test_a_store_restarts_no_pod_while_its_edits_are_not_applied(namespace, start_operator, start_released):
    start_released(
        "roles/etcd_cluster/tasks/steps/restart.yml", "- ansible.builtin.debug: {msg: Never restart.}"
    ).stop()
    start_operator(f"--overlay=configmap:{namespace.name}/roles", inside=True)
    store = Etcd(namespace, "store").create(size=1)
    pods = store.uids("pods")
    store.edit(config={"snapshot-count": 5000})
    assert "Held back: Restarting" in store.message(status="False", reason="EditsNotApplied")
    assert store.uids("pods") == pods
    namespace.rolecall("publish", "--withdraw", f"--to={namespace.name}/roles")
    store.assert_whole()
    assert store.uids("pods") != pods
