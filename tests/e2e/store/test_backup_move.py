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
        self.namespace.kubectl("annotate", store.resource, "rolecall.dev/reconcile=now")
        self.wait_until_guarded()

    def condition(self):
        """Of the store, or of the one backup that guards in its place."""
        resources = [self.namespace.get(self.store.resource) or {}, *self.namespace.list(self.kind)]
        found = [
            each
            for each in resources
            if condition(each, "BackupsGuarded") and self.store.name in each["metadata"]["name"]
        ]
        return condition(found[0], "BackupsGuarded") if len(found) == 1 else {}

    def metadata(self):
        return self.namespace.get(self.pvc)["metadata"]

    def node(self):
        return self.metadata()["annotations"]["volume.kubernetes.io/selected-node"]

    def guards(self):
        return [
            (pod["spec"].get("nodeName"), pod["status"]["phase"]) for pod in self.namespace.list("pods", self.selector)
        ]

    def wait_until_guarded(self):
        eventually(lambda: self.condition().get("reason") == "NodeLocal" and not self.namespace.get(f"{self.pvc}-move"))
        eventually(lambda: self.guards() == [(self.node(), "Running")])
        eventually(lambda: not self.namespace.list(COPY_OBJECTS, "rolecall.dev/copy"))

    def drain(self, node, seconds=300, check=True):
        """Leaves the store's own pods and a deployed operator where they are."""
        pods = f"--pod-selector={self.selector}"
        return self.cluster.kubectl("drain", node, pods, f"--timeout={seconds}s", check=check)

    def look_at_the_node(self):
        self.namespace.kubectl("annotate", "--overwrite", self.store.resource, f"rolecall.dev/reconcile={self.node()}")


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


@pytest.mark.parametrize("backups", [EtcdContract, RedisContract], indirect=True, ids=lambda kind: kind.ID)
def test_a_drain_ends_when_the_backups_have_left_and_they_still_restore(backups):
    store, namespace, old = backups.store, backups.namespace, backups.node()
    namespace.kubectl("label", backups.pvc, "team=storage")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        draining = pool.submit(backups.drain, old)
        eventually(lambda: namespace.get(f"node/{old}")["spec"].get("unschedulable"))
        waiting = store.ask_for_backup(f"{store.name}-second")
        backups.look_at_the_node()
        assert "disruption budget" in draining.result().stderr
    volumes = [each for each in namespace.list("pv") if each["spec"]["claimRef"]["name"].startswith(backups.pvc[4:])]
    assert any(old not in str(each["spec"]["nodeAffinity"]) for each in volumes)

    backups.wait_until_guarded()
    assert backups.node() != old and backups.metadata()["labels"]["team"] == "storage"
    assert "BackupsMoved" in store.reasons()
    namespace.wait_for(waiting)
    copy = type(store)(namespace, f"{store.name}-2").declare(restoreFrom={"backup": f"{store.name}-first"})
    assert copy.wait_for()["status"]["restore"]["location"] == backups.first["location"]
    copy.assert_holds(store.DATA)
    copy.remove()


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_with_no_other_node_the_drain_waits_and_an_uncordon_calls_it_off(backups):
    before, node = backups.metadata()["uid"], backups.node()
    backups.cluster.kubectl("cordon", *NODES)
    backups.look_at_the_node()
    eventually(lambda: "cannot be scheduled" in backups.condition()["message"])
    assert "uncordon the node" in backups.condition()["message"]
    assert "disruption budget" in backups.drain(node, seconds=3, check=False).stderr
    backups.cluster.kubectl(
        "drain", node, f"--pod-selector={WAY_OUT},{OF_BACKUPS}", "--delete-emptydir-data", "--timeout=60s"
    )

    backups.cluster.kubectl("uncordon", node)
    backups.wait_until_guarded()
    assert backups.metadata()["uid"] == before and "BackupMoveCalledOff" in backups.store.reasons()
    backups.store.back_up(f"{backups.store.name}-second")

    backups.store.edit(backup={"keep": 5})
    backups.store.wait_for("BackupHealthy")
    backups.namespace.kubectl("delete", backups.pvc)
    backups.store.wait_for("BackupHealthy", "False", "VolumeMissing")
    eventually(lambda: not backups.condition() and not backups.namespace.list("pods,pdb", backups.selector))

    first = f"{backups.kind}/{backups.store.name}-first"
    backups.namespace.wait_for(first, "Ready", "False", "DataMissing")
    backups.store.back_up(f"{backups.store.name}-third")  # to a new PVC of the same name
    eventually(lambda: "new one does not have" in condition(backups.namespace.get(first), "Stalled")["message"])
    backups.store.wait_for("BackupHealthy")


@pytest.mark.parametrize("backups", [RedisContract], indirect=True, ids=lambda kind: kind.ID)
def test_the_backups_of_a_deleted_store_are_guarded_and_moved(backups):
    store, namespace, old = backups.store, backups.namespace, backups.node()
    store.back_up(f"{store.name}-second")
    store.edit(
        inheritedMetadata={"labels": {"team": "cache"}},
        backup={"podTemplate": {"spec": {"tolerations": [{"key": "databases", "operator": "Exists"}]}}},
    )
    eventually(lambda: "databases" in str(backups.metadata()["annotations"]))
    eventually(lambda: "team" in backups.metadata()["labels"])
    store.remove()

    def guarding():
        workloads = namespace.list("statefulsets", backups.selector)
        assert len(workloads) == 1 and "databases" in str(workloads[0]["spec"]["template"]["spec"]["tolerations"])
        (owner,) = workloads[0]["metadata"]["ownerReferences"]
        return owner["kind"] == "RedisBackup" and owner["name"]

    first_owner = eventually(guarding)
    backups.wait_until_guarded()
    assert "disruption budget" in backups.drain(old).stderr
    namespace.kubectl("delete", f"{backups.kind}/{first_owner}", "--cascade=orphan")  # in the middle of the move
    backups.wait_until_guarded()
    left = eventually(guarding)
    assert backups.node() != old and left != first_owner and backups.metadata()["labels"]["team"] == "cache"
    assert "searchedAt" not in str(namespace.wait_for(f"{backups.kind}/{left}")["metadata"]["annotations"])

    store.declare(restoreFrom={"backup": left}).wait_for()
    store.assert_holds(store.DATA)
    eventually(lambda: condition(store.wait_for("BackupsGuarded"), "BackupsGuarded") == backups.condition())
    backups.wait_until_guarded()


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_an_orphaned_guard_is_taken_over_and_kept_while_the_new_store_is_paused(backups):
    store, namespace, node = backups.store, backups.namespace, backups.node()
    second = f"{backups.kind}/{store.name}-second"
    store.back_up(f"{store.name}-second", deletionPolicy="Delete")
    store.edit(backup={"podTemplate": {"spec": {"tolerations": [{"key": "databases", "operator": "Exists"}]}}})
    eventually(lambda: "databases" in str(backups.metadata()["annotations"]))
    spec = namespace.get(store.resource)["spec"]
    namespace.kubectl("delete", store.resource, "--cascade=orphan")
    backups.wait_until_guarded()

    backups.cluster.kubectl("taint", "node", node, "databases=only:NoSchedule")
    try:
        namespace.kubectl("delete", second, "--timeout=90s")  # its Job needs the deleted store's toleration
    finally:
        backups.cluster.kubectl("taint", "node", node, "databases-")

    paused = resource(store.KIND, store.name, spec)
    paused["metadata"]["annotations"] = {"rolecall.dev/paused": "true"}
    namespace.apply(paused)
    eventually(lambda: "Paused" in str(namespace.get(store.resource).get("status")))
    backups.wait_until_guarded()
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
    volumes = [{"name": "backups", "persistentVolumeClaim": {"claimName": backups.pvc[4:]}}]
    container = {"name": "look", "image": BUSYBOX, "command": ["sleep", "600"]}
    spec = {"containers": [container], "volumes": volumes, "terminationGracePeriodSeconds": 0}
    namespace.apply(admissible({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "look"}, "spec": spec}))
    eventually(lambda: namespace.get("pod/look")["spec"].get("nodeName"))
    backups.cluster.kubectl("cordon", old)
    backups.look_at_the_node()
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
    copy = type(store)(namespace, f"{store.name}-2").declare(restoreFrom={"backup": f"{store.name}-first"})
    copy.wait_for()
    copy.assert_holds(store.DATA)
    copy.remove()


@pytest.mark.parametrize("backups", [EtcdContract], indirect=True, ids=lambda kind: kind.ID)
def test_what_was_copied_is_kept_and_restores_if_the_pvc_is_lost(backups):
    store, namespace, temporary = backups.store, backups.namespace, f"{backups.pvc}-move"
    backups.cluster.kubectl("cordon", backups.node())
    eventually(lambda: len(namespace.list("jobs", "rolecall.dev/copy")) == 2, interval=0.05)
    namespace.kubectl("annotate", store.resource, "rolecall.dev/paused=true")
    eventually(lambda: '"exitCode": 0' in json.dumps(namespace.list("pods", "rolecall.dev/copy")))
    namespace.kubectl("delete", backups.pvc, "--wait=false")
    namespace.kubectl("annotate", temporary, "rolecall.dev/copied-to-")
    namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
    (message,) = eventually(lambda: store.messages("BackupMoveCalledOff"))
    assert f"PVC {temporary[4:]} is kept" in message

    source = backups.first["source"] | {"pvc": {"claimName": temporary[4:]}}
    copy = type(store)(namespace, f"{store.name}-2").declare(restoreFrom=source)
    copy.wait_for()
    copy.assert_holds(store.DATA)
    copy.remove()
    store.back_up(f"{store.name}-second")
