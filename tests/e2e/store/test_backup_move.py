"""A drain does not leave a node-local backup PVC behind. These cordon nodes, so nothing else can use the sandbox."""

import concurrent.futures
import json

import pytest

from tests.contract.kinds import EtcdContract, RedisContract
from tests.support.cluster import condition
from tests.support.pods import BUSYBOX, admissible
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

NODES = ("node-1", "node-2", "node-3")
WAY_OUT = "app.kubernetes.io/component!=guard,!rolecall.dev/copy"  # from docs/operate/backups.md
OF_BACKUPS = "app.kubernetes.io/component in (guard,backup)"
COPY_OBJECTS = "jobs,pods,services,secrets,networkpolicies,poddisruptionbudgets"


class Backups:
    """A store that has one backup, and the PVC with that backup."""

    def __init__(self, store):
        self.store, self.namespace, self.cluster = store.start(), store.namespace, store.namespace.cluster
        self.kind = store.KIND.replace("Cluster", "Backup").lower()
        self.first = store.back_up(f"{store.name}-first")
        self.pvc = f"pvc/{self.first['source']['pvc']['claimName']}"
        self.selector = f"app.kubernetes.io/instance={self.pvc.removeprefix('pvc/')}"
        self.volume = f"{self.kind}volume/{self.pvc.removeprefix('pvc/')}"
        self.wait_until_guarded()

    def condition(self):
        return condition(self.namespace.get(self.volume) or {}, "Ready")

    def messages(self, reason):
        events = self.namespace.list("events")
        return [
            each["message"]
            for each in events
            if (each["reason"], each["involvedObject"]["name"]) == (reason, self.pvc.removeprefix("pvc/"))
        ]

    def metadata(self):
        return self.namespace.get(self.pvc)["metadata"]

    def node(self):
        return self.metadata()["annotations"]["volume.kubernetes.io/selected-node"]

    def guards(self):
        return [
            (pod["spec"].get("nodeName"), pod["status"]["phase"]) for pod in self.namespace.list("pods", self.selector)
        ]

    def guard_uid(self):
        (pod,) = self.namespace.list("pods", self.selector)
        assert "deletionTimestamp" not in pod["metadata"]
        return pod["metadata"]["uid"]

    def wait_until_guarded(self):
        eventually(lambda: self.condition().get("reason") == "NodeLocal" and not self.namespace.get(f"{self.pvc}-move"))
        eventually(lambda: self.guards() == [(self.node(), "Running")])
        eventually(lambda: not self.namespace.list(COPY_OBJECTS, "rolecall.dev/copy"))

    def drain(self, node, seconds=300, check=True):
        """Leaves the store's own pods and a deployed operator where they are."""
        pods = f"--pod-selector={self.selector}"
        return self.cluster.kubectl("drain", node, pods, f"--timeout={seconds}s", check=check)

    def assert_restores(self, **source):
        copy = type(self.store)(self.namespace, f"{self.store.name}-2").declare(restoreFrom=source)
        assert copy.wait_for()["status"]["restore"]["location"].endswith(self.first["source"]["path"])
        copy.assert_holds(self.store.DATA)
        copy.remove()


@pytest.fixture
def backups(request, cluster, restricted):
    backups = Backups(
        request.param(restricted, f"{request.param.ID}-{request.node.originalname[-8:]}".replace("_", ""))
    )
    yield backups
    cluster.kubectl("uncordon", *NODES)
    backups.namespace.kubectl("delete", backups.kind, "--all")
    if backups.namespace.get(backups.store.resource):
        backups.store.remove()
    backups.namespace.kubectl("delete", backups.pvc, f"{backups.pvc}-move", "--ignore-not-found")
    eventually(lambda: not backups.namespace.get(backups.volume) and not backups.guards())


@pytest.mark.parametrize("backups", [EtcdContract, RedisContract], indirect=True, ids=lambda kind: kind.ID)
def test_a_drain_ends_when_the_backups_have_left_and_they_still_restore(backups):
    store, namespace, old = backups.store, backups.namespace, backups.node()
    namespace.kubectl("label", backups.pvc, "team=storage")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        draining = pool.submit(backups.drain, old)
        eventually(lambda: namespace.get(f"node/{old}")["spec"].get("unschedulable"))
        waiting = store.ask_for_backup(f"{store.name}-second")
        assert "disruption budget" in draining.result().stderr
    volumes = [each for each in namespace.list("pv") if each["spec"]["claimRef"]["name"].startswith(backups.pvc[4:])]
    assert any(old not in str(each["spec"]["nodeAffinity"]) for each in volumes)

    backups.wait_until_guarded()
    assert backups.node() != old and backups.metadata()["labels"]["team"] == "storage"
    assert backups.messages("BackupsMoved")
    store.wait_for("BackupsGuarded", "True", "NodeLocal")
    namespace.wait_for(waiting)
    backups.assert_restores(backup=f"{store.name}-first")


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_with_no_other_node_the_drain_waits_and_an_uncordon_calls_it_off(backups):
    before, node = backups.metadata()["uid"], backups.node()
    backups.cluster.kubectl("cordon", *NODES)
    eventually(lambda: "cannot be scheduled" in backups.condition()["message"])
    assert "uncordon the node" in backups.condition()["message"]
    assert "disruption budget" in backups.drain(node, seconds=3, check=False).stderr
    backups.cluster.kubectl(
        "drain", node, f"--pod-selector={WAY_OUT},{OF_BACKUPS}", "--delete-emptydir-data", "--timeout=60s"
    )

    backups.cluster.kubectl("uncordon", node)
    backups.wait_until_guarded()
    assert backups.metadata()["uid"] == before and backups.messages("BackupMoveCalledOff")
    backups.store.back_up(f"{backups.store.name}-second")

    backups.store.edit(backup={"keep": 5})
    backups.store.wait_for("BackupHealthy")
    backups.namespace.kubectl("delete", backups.pvc)
    backups.store.wait_for("BackupHealthy", "False", "VolumeMissing")
    eventually(lambda: not backups.condition() and not backups.namespace.list("pods,pdb", backups.selector))
    eventually(lambda: not condition(backups.namespace.get(backups.store.resource), "BackupsGuarded"))

    first = f"{backups.kind}/{backups.store.name}-first"
    backups.namespace.wait_for(first, "Ready", "False", "DataMissing")
    backups.store.back_up(f"{backups.store.name}-third")  # to a new PVC of the same name
    eventually(lambda: "new one does not have" in condition(backups.namespace.get(first), "Stalled")["message"])
    backups.store.wait_for("BackupHealthy")


@pytest.mark.parametrize("backups", [RedisContract], indirect=True, ids=lambda kind: kind.ID)
def test_one_guard_outlasts_the_store_and_every_backup_object_and_a_new_store_finishes_its_move(backups):
    store, namespace, old = backups.store, backups.namespace, backups.node()
    before = backups.guard_uid()
    store.edit(inheritedMetadata={"labels": {"team": "cache"}})
    eventually(lambda: namespace.list("pods", f"{backups.selector},team=cache"))
    store.remove()
    namespace.kubectl("delete", backups.kind, "--all")
    backups.wait_until_guarded()
    assert backups.guard_uid() == before

    backups.cluster.kubectl("cordon", old)
    eventually(lambda: namespace.list("jobs", "rolecall.dev/copy,team=cache"))
    eventually(lambda: "to the new" in str(backups.condition()), interval=0.05)
    namespace.kubectl("delete", backups.volume, "--cascade=foreground", "--timeout=60s")
    assert not backups.guards() and namespace.get(f"{backups.pvc}-move")

    store.declare(restoreFrom=backups.first["source"]).wait_for()
    store.assert_holds(store.DATA)
    store.wait_for("BackupsGuarded", "True", "NodeLocal")
    assert backups.node() != old


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_each_refusal_of_a_guard_or_a_move_is_quoted(backups):
    store, namespace, old = backups.store, backups.namespace, backups.node()

    def is_stalled(text):
        stalled = condition(namespace.get(backups.volume), "Stalled")
        return (stalled["status"], stalled["reason"]) == ("True", "CannotGuard") and text in stalled["message"]

    guard = {"name": "guard", "resources": {"requests": {"memory": "64Mi"}}}
    store.edit(backup={"podTemplate": {"spec": {"containers": [guard]}}})
    eventually(lambda: is_stalled("keeps its earlier settings"))
    store.edit(backup={"podTemplate": None})
    backups.wait_until_guarded()

    try:
        for limit in ("persistentvolumeclaims=1", "pods=1"):
            name = f"few-{limit.split('=')[0]}"
            namespace.kubectl("create", "quota", name, f"--hard={limit}")
            eventually(lambda name=name: namespace.get(f"quota/{name}")["status"].get("used"))
        backups.cluster.kubectl("cordon", old)
        for name in ("few-persistentvolumeclaims", "few-pods"):
            eventually(lambda name=name: is_stalled(f"exceeded quota: {name}"))
            store.wait_for("BackupsGuarded", "False", "CannotGuard")
            namespace.kubectl("delete", "quota", name)
    finally:
        namespace.kubectl("delete", "quota", "few-persistentvolumeclaims", "few-pods", "--ignore-not-found")
    eventually(lambda: backups.messages("BackupsMoved"))
    backups.wait_until_guarded()

    wrong = {"spec": {"clusterSpec": {"podTemplate": {"spec": {"tolerations": {"key": "databases"}}}}}}
    refusal = namespace.kubectl("patch", backups.volume, "--type=merge", "-p", json.dumps(wrong), check=False)
    assert "tolerations" in refusal.stderr and "array" in refusal.stderr


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_without_the_crd_backups_work_and_later_guard_with_the_labels(backups):
    store, namespace, cluster = backups.store, backups.namespace, backups.cluster
    store.edit(inheritedMetadata={"labels": {"cost": "1"}})
    eventually(lambda: backups.metadata()["labels"].get("cost"))
    store.back_up(f"{store.name}-second", deletionPolicy="Delete")
    crd = "crd/etcdbackupvolumes.rolecall.dev"
    manifest = json.loads(cluster.kubectl("get", crd, "-o", "json").stdout)
    manifest["metadata"] = {key: manifest["metadata"][key] for key in ("name", "annotations")}
    cluster.kubectl("annotate", crd, "rolecall.dev/delete=true")
    cluster.kubectl("delete", crd)
    try:
        eventually(lambda: "rolecall install" in str(condition(namespace.get(store.resource), "BackupsGuarded")))
        store.remove()
        namespace.kubectl("delete", f"{backups.kind}/{store.name}-second", "--timeout=90s")
    finally:
        cluster.kubectl("create", "-f", "-", input=json.dumps(manifest))
        cluster.kubectl("wait", crd, "--for=condition=Established")
    backups.wait_until_guarded()
    assert namespace.list("pods", f"{backups.selector},cost=1")

    store.declare(inheritedMetadata={"labels": {"cost": "2"}}).wait_for()
    eventually(lambda: namespace.list("pods", f"{backups.selector},cost=2"))


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_a_deleted_stores_jobs_keep_its_settings_and_its_backups_bring_the_guard_back(backups):
    store, namespace, node = backups.store, backups.namespace, backups.node()
    store.back_up(f"{store.name}-second")
    store.back_up(f"{store.name}-third", deletionPolicy="Delete")
    before = backups.guard_uid()
    store.edit(backup={"podTemplate": {"spec": {"tolerations": [{"key": "databases", "operator": "Exists"}]}}})

    def is_replaced():
        pods = namespace.list("pods", backups.selector)
        if not any(condition(pod, "Ready").get("status") == "True" for pod in pods):
            pytest.fail("No guard runs, so a drain would pass.")
        return [pod["metadata"]["uid"] != before and "databases" in str(pod["spec"]) for pod in pods] == [True]

    eventually(is_replaced, interval=0.05)
    spec, guard = namespace.get(store.resource)["spec"], backups.guard_uid()
    namespace.kubectl("delete", store.resource, "--cascade=orphan")
    backups.cluster.kubectl("taint", "node", node, "databases=only:NoSchedule")
    try:
        namespace.kubectl("delete", f"{backups.kind}/{store.name}-third", "--timeout=90s")
    finally:
        backups.cluster.kubectl("taint", "node", node, "databases-")
    assert backups.guard_uid() == guard

    uid = namespace.get(backups.volume)["metadata"]["uid"]
    namespace.kubectl("delete", backups.volume, "--cascade=orphan")
    eventually(lambda: (namespace.get(backups.volume) or {}).get("metadata", {}).get("uid", uid) != uid)
    backups.wait_until_guarded()
    for name in ("first", "second"):
        backup = f"{backups.kind}/{store.name}-{name}"
        eventually(lambda backup=backup: not condition(namespace.wait_for(backup), "BackupsGuarded"))

    paused = resource(store.KIND, store.name, spec)
    paused["metadata"]["annotations"] = {"rolecall.dev/paused": "true"}
    namespace.apply(paused)
    assert "disruption budget" in backups.drain(node).stderr
    namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
    store.wait_for("BackupsGuarded", "True", "NodeLocal")
    backups.wait_until_guarded()
    assert backups.node() != node


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_a_move_waits_for_a_users_pod_and_survives_the_operators_death(backups, operator):
    store, namespace, old = backups.store, backups.namespace, backups.node()
    guard = {"name": "guard", "resources": {"requests": {"cpu": "7m"}}}
    store.edit(backup={"podTemplate": {"spec": {"tolerations": [{"operator": "Exists"}], "containers": [guard]}}})
    eventually(lambda: "'cpu': '7m'" in str([pod["spec"] for pod in namespace.list("pods", backups.selector)]))
    backups.wait_until_guarded()
    volumes = [{"name": "backups", "persistentVolumeClaim": {"claimName": backups.pvc[4:]}}]
    container = {"name": "look", "image": BUSYBOX, "command": ["sleep", "600"]}
    spec = {"containers": [container], "volumes": volumes, "terminationGracePeriodSeconds": 0}
    namespace.apply(admissible({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "look"}, "spec": spec}))
    eventually(lambda: namespace.get("pod/look")["spec"].get("nodeName"))
    backups.cluster.kubectl("cordon", old)
    eventually(lambda: "delete the pods that mount their PVC: look." in backups.condition()["message"])
    assert not namespace.list("jobs", "rolecall.dev/copy")
    namespace.kubectl("delete", "pod/look")

    for is_far_enough in (
        lambda: "copied-to" in str(namespace.get(f"{backups.pvc}-move")),
        lambda: "to the new" in str(backups.condition()),
    ):
        eventually(is_far_enough)
        with operator.away():
            namespace.kubectl("delete", "jobs", "-l", "rolecall.dev/copy")
    backups.wait_until_guarded()
    assert backups.node() != old
    backups.assert_restores(backup=f"{store.name}-first")


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_what_was_copied_is_kept_and_restores_if_the_pvc_is_lost(backups):
    store, namespace, temporary = backups.store, backups.namespace, f"{backups.pvc}-move"
    backups.cluster.kubectl("cordon", backups.node())
    eventually(lambda: len(namespace.list("jobs", "rolecall.dev/copy")) == 2, interval=0.05)
    namespace.kubectl("annotate", backups.volume, "rolecall.dev/paused=true")
    eventually(lambda: '"exitCode": 0' in json.dumps(namespace.list("pods", "rolecall.dev/copy")))
    namespace.kubectl("delete", backups.pvc, "--wait=false")
    namespace.kubectl("annotate", temporary, "rolecall.dev/copied-to-")
    namespace.kubectl("annotate", backups.volume, "rolecall.dev/paused-")
    (message,) = eventually(lambda: backups.messages("BackupMoveCalledOff"))
    assert f"PVC {temporary[4:]} is kept" in message

    backups.assert_restores(**backups.first["source"] | {"pvc": {"claimName": temporary[4:]}})
    store.back_up(f"{store.name}-second")


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_a_backup_is_missing_if_the_new_pvc_was_never_filled(backups):
    namespace, temporary, old = backups.namespace, f"{backups.pvc}-move", backups.metadata()["uid"]
    backups.cluster.kubectl("cordon", backups.node())
    eventually(lambda: "copied-to" in str(namespace.get(temporary)), interval=0.05)
    # With no node for the new volume, nothing is copied back.
    backups.cluster.kubectl("cordon", *NODES)
    eventually(lambda: (namespace.get(backups.pvc) or {}).get("metadata", {}).get("uid", old) != old)
    assert "volumeName" not in namespace.get(backups.pvc)["spec"]
    namespace.kubectl("delete", temporary)
    backups.cluster.kubectl("uncordon", *NODES)
    namespace.wait_for(f"{backups.kind}/{backups.store.name}-first", "Ready", "False", "DataMissing")


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_a_backup_is_missing_if_a_moved_pvc_is_applied_again_empty(backups, operator):
    namespace, first = backups.namespace, f"{backups.kind}/{backups.store.name}-first"
    backups.drain(backups.node())
    backups.wait_until_guarded()
    assert "searchedAt" not in str(namespace.wait_for(first)["metadata"]["annotations"])
    pvc = namespace.get(backups.pvc)
    annotations = {key: value for key, value in pvc["metadata"]["annotations"].items() if "kubernetes.io/" not in key}
    pvc["metadata"] = {"name": pvc["metadata"]["name"], "labels": pvc["metadata"]["labels"], "annotations": annotations}
    del pvc["spec"]["volumeName"], pvc["status"]
    with operator.away():
        namespace.kubectl("delete", backups.pvc)
        namespace.apply(pvc)
    namespace.wait_for(first, "Ready", "False", "DataMissing")
