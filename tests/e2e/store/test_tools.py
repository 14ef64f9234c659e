"""plan, status and hooks on the real stores, with the operator as `rolecall install --image` deploys it."""

import json
import uuid

import pytest

from tests.support.cluster import ROOT, Namespace, condition
from tests.support.etcd_cluster import Etcd
from tests.support.redis_cluster import Store
from tests.support.store import DATA, resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

HOOK = """
- name: Ask another host
  copy: {content: word, dest: /tmp/word}
  vars: {ansible_remote_tmp: /proc/none}  # Ansible takes that for a host that it cannot reach
  when: "'reachable' in lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=cr.metadata.namespace, resource_name='refusals').data"
- name: Ask for consent
  assert:
    that: "'NAME' not in lookup('kubernetes.core.k8s', kind='ConfigMap', namespace=cr.metadata.namespace, resource_name='refusals').data"
    fail_msg: the team says no
- rolecall.ops.event:
    reason: HookRan
    message: "NAME {{ rolecall_hook.result.phase | default(rolecall_hook.get('from') | to_json ~ ' ' ~ rolecall_hook.get('to') | to_json) }}"
"""


@pytest.fixture(scope="module")
def home(cluster, tmp_path_factory):
    namespace, folder = Namespace(cluster, f"test-{uuid.uuid4().hex[:8]}"), tmp_path_factory.mktemp("hooks")
    cluster.kubectl("create", "namespace", namespace.name)
    namespace.rolecall("install", "--image", cluster.image, cwd=ROOT)
    refuse(namespace)
    steps = {"rediscluster": ("scale", "upgrade"), "etcdcluster": ("scale", "upgrade"), "etcdbackup": ("backup",)}
    for kind, names in steps.items():
        (folder / "hooks" / kind).mkdir(parents=True)
        for name in (f"{moment}_{step}" for step in names for moment in ("before", "after")):
            (folder / "hooks" / kind / f"{name}.yml").write_text(HOOK.replace("NAME", name))
    eventually(lambda: any(each["operators"] for each in namespace.ask("catalog")["kinds"]))
    namespace.rolecall("publish", folder, cwd=folder)
    yield namespace
    log = namespace.kubectl("logs", "-l", "app.kubernetes.io/name=rolecall", "--tail=-1").stdout
    print(log)
    namespace.rolecall("uninstall", "--operator", cwd=ROOT)
    cluster.kubectl("delete", "namespace", namespace.name, "--wait=false")
    assert not any(text in log for text in ("Traceback", "forbid", "Error while"))


def refuse(namespace, *hooks):
    namespace.apply(
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "refusals"},
            "data": dict.fromkeys(["none", *hooks], ""),
        }
    )


def plan(store, tmp_path, **spec):
    last = json.loads(
        store.namespace.get(store.resource)["metadata"]["annotations"][
            "kubectl.kubernetes.io/last-applied-configuration"
        ]
    )
    (tmp_path / "new.yaml").write_text(json.dumps(resource(store.KIND, store.name, last["spec"] | spec)))
    kinds = "statefulsets,pods,persistentvolumeclaims,configmaps,secrets,services"
    before = store.uids(kinds), store.namespace.get(store.resource)["spec"]
    shown = store.namespace.rolecall("plan", "--diff", "-f", tmp_path / "new.yaml", cwd=tmp_path).stdout
    print(shown)
    assert (store.uids(kinds), store.namespace.get(store.resource)["spec"]) == before
    return shown


def hooks_run(store):
    events = [event for event in store._events() if event["reason"] == "HookRan"]
    assert all(event["count"] == 1 for event in events)
    return [event["message"] for event in events]


def test_redis_is_planned_held_by_a_hook_healed_meanwhile_and_scaled(home, tmp_path):
    store = Store(home, "cache")
    store.apply(version="7.4.7", resources={"requests": {"cpu": "10m"}})
    store.wait_for()
    store.assert_whole(write=DATA)
    assert "Nothing would change" in plan(store, tmp_path)
    shown = plan(store, tmp_path, shards=4)
    assert (
        f"create StatefulSet {home.name}/cache-shard-3" in shown
        and "Move 4,096 slots" in shown
        and "Cannot be foreseen" in shown
    )
    assert "Restart 6 pods" in plan(store, tmp_path, version="8.8.0", config={"maxclients": 500})
    assert "Remove 3 pods" in plan(store, tmp_path, replicasPerShard=0)
    assert store.secret("auth", "password") not in plan(
        store, tmp_path, tls={"enabled": False}, auth={"overlapSeconds": 5}
    )
    store.assert_whole()

    refuse(home, "before_scale", "after_scale")
    store.edit(shards=4)
    assert "before_scale failed in 'Ask for consent': the team says no" in store.message(
        status="False", reason="HookFailed"
    )
    store.delete_pods("cache-shard-0-1", volumes=True)
    eventually(store.assert_whole)
    assert len(store.children("statefulsets")) == 3
    refuse(home, "after_scale")
    eventually(lambda: "after_scale failed" in condition(home.get(store.resource), "Ready")["message"], 300)
    assert store.status()["readyShards"] == 4
    refuse(home)
    store.wait_for()
    change = '{"shards": 3, "replicasPerShard": 1} {"shards": 4, "replicasPerShard": 1}'
    assert hooks_run(store) == [f"before_scale {change}", f"after_scale {change}"]
    store.assert_whole()
    shown = home.rolecall("status", store.resource).stdout
    print(shown, home.rolecall("logs", store.resource, "--changed", "--runs=20").stdout)
    assert "cache-shard-3-1" in shown and "Ran revision" in shown
    assert "Move 4,096 slots" in plan(store, tmp_path, shards=3)
    store.remove()


def test_etcd_is_planned_and_its_upgrade_and_backup_have_their_hooks(home, tmp_path):
    store = Etcd(home, "store").create(version="3.4.23")
    shown = plan(store, tmp_path, size=5)
    assert "Announce the learner" in shown and shown.count("Add a learner") == 2 and len(store.ids()) == 3
    assert "Renewed the certificate" in shown and "a restart is needed" not in shown
    assert "a restart is needed" in plan(store, tmp_path, resources={"requests": {"cpu": "20m"}})
    assert "Remove a member" in plan(store, tmp_path, size=1) and len(store.ids()) == 3
    assert "Take a backup, then upgrade to 3.5.30" in plan(store, tmp_path, version="3.5.30")

    refuse(home, "before_scale")
    store.edit(size=1)
    store.wait_for(status="False", reason="HookFailed")
    lost = store.followers()[0]
    store.delete_pods(lost, volumes=True)
    eventually(lambda: lost not in store.ids() and store.status()["healthyMembers"] == 3)
    refuse(home, "reachable")
    eventually(lambda: "A hook aborted a run" in condition(home.get(store.resource), "Ready")["message"])
    assert len(store.ids()) == 3 and "Ask another host" in home.ask("status", store.resource)["lastFailure"]["message"]
    store.edit(size=3)
    refuse(home)
    assert "hooksResume" not in store.wait_for()["status"]

    store.edit(version="3.5.30", maintenanceWindow={"schedule": "0 0 29 2 *", "duration": "1m"})
    store.wait_for(status="False", reason="WaitingForWindow")
    assert not hooks_run(store)
    refuse(home, "after_backup")
    store.edit(maintenanceWindow=None, backup={"pvc": {"size": "1Gi"}})
    assert store.wait_for(timeout=400)["status"]["version"] == "3.5.30"
    change = '{"version": "3.4.23"} {"version": "3.5.30"}'
    assert hooks_run(store) == [f"before_upgrade {change}", f"after_upgrade {change}"]

    (backup,) = store.backups("upgrade")
    assert "the team says no" in home.ask("status", f"etcdbackup/{backup}")["lastFailure"]["message"]
    refuse(home)
    assert "hookPending" not in home.wait_for(f"etcdbackup/{backup}", timeout=330)["status"]
    said = {event["message"] for event in home.events(f"etcdbackup/{backup}") if event["reason"] == "HookRan"}
    assert said == {"before_backup null null", "after_backup Completed"}
    shown = home.rolecall("status", store.resource).stdout
    print(shown)
    assert "leader" in shown and "Last good time" in shown


def test_etcd_is_restored_while_a_hook_holds_it(home):
    store = Etcd(home, "held").create(size=1)
    store.back_up("before")
    refuse(home, "before_scale")
    store.edit(size=3)
    store.wait_for(status="False", reason="HookFailed")
    store.put({"key:0": "later"})
    home.wait_for(store.restore("back", backup="before", force=True), timeout=400)
    store.wait_for(status="False", reason="HookFailed")
    assert len(store.ids()) == 1 and eventually(store.read)["key:0"] == "value 0"
    refuse(home)
