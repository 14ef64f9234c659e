"""A store changes and deletes only what is its own."""

import pytest

from tests.contract.kinds import KINDS
from tests.support.cluster import condition
from tests.support.pods import BUSYBOX
from tests.support.waiting import eventually

pytestmark = pytest.mark.contract

CONTENTS = {
    "ConfigMap": {"apiVersion": "v1", "data": {"mine": "kept"}},
    "Secret": {"apiVersion": "v1", "stringData": {"password": "my own secret"}},
    "Service": {"apiVersion": "v1", "spec": {"ports": [{"port": 80}]}},
    "PodDisruptionBudget": {"apiVersion": "policy/v1", "spec": {"minAvailable": 0}},
    "NetworkPolicy": {"apiVersion": "networking.k8s.io/v1", "spec": {"podSelector": {"matchLabels": {"a": "b"}}}},
    "PersistentVolumeClaim": {
        "apiVersion": "v1",
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}},
    },
}
WORKLOADS = "pods,statefulsets,services,configmaps,poddisruptionbudgets,networkpolicies"


def create(namespace, kind, name, **metadata):
    namespace.apply({"kind": kind, "metadata": {"name": name} | metadata} | CONTENTS[kind])
    return f"{kind}/{name}"


def contents(namespace, names):
    """The objects' contents, without the fields that Kubernetes' own controllers write."""
    found = {name: namespace.get(name) for name in names}
    return {
        name: item
        and [item.get(part) for part in ("data", "spec")]
        + [
            item["metadata"].get(part)
            for part in ("uid", "labels", "annotations", "ownerReferences", "deletionTimestamp")
        ]
        for name, item in found.items()
    }


def test_objects_under_its_names_are_neither_changed_nor_deleted(store):
    namespace = store.namespace
    mine = [create(namespace, kind, f"{store.name}-{suffix}") for kind, suffix in store.SHARED]
    mine.append(create(namespace, "PersistentVolumeClaim", f"data-{store.name}-{store.FIRST_POD}"))
    before = contents(namespace, mine)

    message = store.declare(deletionPolicy="Delete").message("Stalled", reason="NameTaken")
    assert all(name.replace("/", " ") + " belongs to something else" in message for name in mine), message
    assert not store.children(f"{WORKLOADS},secrets,persistentvolumeclaims")
    namespace.kubectl("delete", store.resource)
    assert contents(namespace, mine) == before


def test_copies_are_not_members_and_orphans_are_adopted(store, operator):
    namespace, pod = store.start(deletionPolicy="Delete").namespace, f"{store.name}-{store.FIRST_POD}"
    for item in store.children("persistentvolumeclaims,secrets").values():
        annotations = item["metadata"]["annotations"]
        assert annotations["argocd.argoproj.io/sync-options"] == "Prune=false,Delete=false"
        assert annotations["argocd.argoproj.io/compare-options"] == "IgnoreExtraneous"

    original = namespace.get(f"secret/{store.name}-auth")["metadata"]
    marks = {"labels": original["labels"], "annotations": original["annotations"]}
    copies = [create(namespace, kind, f"{store.name}-copy", **marks) for kind in CONTENTS]
    before, pods = contents(namespace, copies), store.uids("pods")
    debug = ("--copy-to", f"{store.name}-debug", "--keep-labels", "--container=server", f"--image={BUSYBOX}")
    namespace.kubectl("debug", pod, *debug, "--profile=restricted", "--", "sleep", "3600")
    eventually(lambda: "PodCopyRelabelled" in store.reasons())
    namespace.kubectl("wait", "--for=condition=Ready", f"pod/{store.name}-debug", "--timeout=120s")
    slices = namespace.list("endpointslices", f"app.kubernetes.io/instance={store.name}")
    behind = {end["targetRef"]["name"] for each in slices for end in each["endpoints"] or []}
    assert {f"Pod/{name}" for name in behind} == set(pods)
    assert f"{store.name}-debug" not in str(store.wait_for()["status"])
    pvc = create(namespace, "PersistentVolumeClaim", f"{store.name}-{store.DRIVER}-backups")
    backup = store.ask_for_backup(f"{store.name}-backup")
    namespace.wait_for(backup, "Stalled", reason="NameTaken")
    namespace.kubectl("delete", pvc)
    namespace.wait_for(backup)
    namespace.kubectl("delete", "pod", f"{store.name}-debug", "--grace-period=1")

    namespace.kubectl("delete", store.resource, "--cascade=orphan")
    store.declare(deletionPolicy="Delete").wait_for()
    assert store.uids("pods") == pods
    store.assert_holds(store.DATA)
    namespace.kubectl("delete", store.resource)
    eventually(lambda: set(store.children(f"{WORKLOADS},secrets,persistentvolumeclaims")) == set(copies))
    assert contents(namespace, copies) == before


def delete_while_paused(store, *flags):
    """Deletes the store while it is paused, so that the operator acts only after garbage collection has finished."""
    namespace = store.namespace
    namespace.kubectl("annotate", store.resource, "rolecall.dev/paused=true")
    namespace.wait_for(store.resource, "Paused")
    namespace.kubectl("delete", store.resource, "--wait=false", *flags)
    eventually(lambda: namespace.get(store.resource)["metadata"]["finalizers"] == ["rolecall.dev/delete-data"])
    namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
    eventually(lambda: not namespace.get(store.resource))


def test_the_deletion_policy_holds_under_an_operator_that_sets_no_owners(kind, namespace, start_operator):
    start_operator("--inject-owner-ref=false", inside=True)
    store = kind(namespace, "unowned").start(deletionPolicy="Delete")
    before = store.uids("pods,persistentvolumeclaims,secrets")
    delete_while_paused(store, "--cascade=orphan")
    store.declare(deletionPolicy="Delete").wait_for()
    assert store.uids("pods,persistentvolumeclaims,secrets") == before
    namespace.kubectl("delete", store.resource)
    eventually(lambda: not store.children("statefulsets,persistentvolumeclaims,secrets"))


@pytest.mark.store_kit
def test_the_deletion_policy_covers_exactly_the_volumes_that_were_accepted(kind, store):
    data, source = "persistentvolumeclaims,secrets", {"backup": f"{store.name}-nightly"}
    store.start().back_up(source["backup"], deletionPolicy="Delete")
    copy = kind(store.namespace, f"{store.name}-2").declare(restoreFrom=source)
    copy.wait_for()
    copy.remove()
    copy.declare(restoreFrom=source, deletionPolicy="Delete").wait_for()
    store.namespace.kubectl("delete", store.BACKUP, source["backup"])
    store.back_up(source["backup"])  # a running store ignores that the name was reused
    delete_while_paused(copy, "--cascade=foreground")
    eventually(lambda: not copy.children(data))

    kept = store.uids(data)
    store.namespace.kubectl("delete", store.resource, "--cascade=orphan")
    store.declare(restoreFrom=source, deletionPolicy="Delete").message("Stalled", reason="PartlyApplied")
    store.remove()
    assert store.uids(data) == kept
    about = f"--field-selector=reason=DataRetained,involvedObject.name={store.name}"
    assert store.namespace.kubectl("get", "events", about, "-o", "name").stdout

    store.declare(deletionPolicy="Delete", podTemplate={"spec": {"containers": [{"image": "unnamed"}]}})
    store.message("Stalled", reason="InvalidSpec")
    assert not store.children("statefulsets")
    delete_while_paused(store, "--cascade=orphan")
    store.declare().wait_for()
    assert store.uids(data) == kept
    store.assert_holds(store.DATA)

    store.namespace.kubectl("delete", store.resource, "--cascade=orphan")
    store.declare(deletionPolicy="Delete")
    eventually(lambda: store.namespace.get(store.resource)["metadata"].get("finalizers"))
    store.namespace.kubectl("delete", store.resource)  # before a run has adopted the StatefulSets
    eventually(lambda: not store.children(f"statefulsets,{data}"))


def test_stores_of_one_name_share_no_password(kind, restricted):
    """Each kind is tested against the next one in KINDS."""
    other = KINDS[(KINDS.index(kind) + 1) % len(KINDS)]
    stores = [each(restricted, f"same-{kind.ID}") for each in (kind, other)]
    for store in stores:
        store.declare(deletionPolicy="Delete")

    def reasons():
        return [condition(restricted.get(store.resource), "Ready").get("reason") for store in stores]

    eventually(lambda: sorted(map(str, reasons())) == ["Healthy", "NameTaken"])
    live, stalled = stores if reasons()[0] == "Healthy" else reversed(stores)
    password = live.secret("auth", "password")
    restricted.kubectl("delete", stalled.resource)
    assert live.secret("auth", "password") == password
    eventually(lambda: live.accepts(password))

    live.edit(deletionPolicy="Retain")
    live.wait_for()
    restricted.kubectl("delete", live.resource)
    data = "secrets,persistentvolumeclaims"
    eventually(lambda: not any(item["metadata"].get("ownerReferences") for item in live.children(data).values()))
    kept = live.uids(data)
    stalled.declare(deletionPolicy="Delete")
    eventually(lambda: f"Secret {live.name}-auth has the password" in stalled.message("Stalled", reason="NameTaken"))
    restricted.kubectl("delete", stalled.resource)
    assert live.uids(data).items() >= kept.items()
    assert live.secret("auth", "password") == password
