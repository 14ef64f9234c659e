"""An operator upgrade: the current code takes over the last release's stores and backups, and restarts no pod."""

import contextlib
import shutil
import sys

import pytest

from tests.contract.kinds import EtcdContract, RedisContract
from tests.support import labelling
from tests.support.cluster import ROOT, run
from tests.support.released import released_files
from tests.support.waiting import eventually

LATER = {f"later:{number}": "written after the backup" for number in range(20)}
# The Jobs' image contains the current code, so put the released code first on their PYTHONPATH.
RELEASED_JOBS = {
    "spec": {
        "volumes": [{"name": "released", "configMap": {"name": "released"}}],
        "containers": [
            {
                "name": "job",
                "env": [{"name": "PYTHONPATH", "value": "/released/jobs.zip"}],
                "volumeMounts": [{"name": "released", "mountPath": "/released"}],
            }
        ],
    }
}
SPREAD = {"topologyKey": "kubernetes.io/os", "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
POD = {
    "spec": {
        "containers": [{"name": "server", "resources": {"limits": {"memory": "512Mi"}}}],
        "topologySpreadConstraints": [SPREAD],
    }
}


@contextlib.contextmanager
def released_operator(namespace, start_operator, folder):
    """Runs the released operator with its own CRDs, roles and Jobs. Afterwards, reinstalls the current CRDs."""
    tree = released_files(folder)
    jobs = shutil.make_archive(folder / "jobs", "zip", tree / "operator", "rolecall_jobs")
    namespace.kubectl("create", "configmap", "released", f"--from-file={jobs}")
    program = ("env", f"PYTHONPATH={tree / 'operator'}", sys.executable, "-m", "rolecall")
    try:
        run([*program, "install"], cwd=tree, env=namespace.cluster.environment)
        operator = start_operator(project=tree, program=program, inside=True)
        yield
        operator.stop()
    finally:
        namespace.cluster.rolecall("install", cwd=ROOT)


def pod_uids_and_restarts(store):
    return {
        name: (pod["metadata"]["uid"], [each["restartCount"] for each in pod["status"]["containerStatuses"]])
        for name, pod in store.children("pods").items()
    }


@pytest.fixture(scope="module")
def stores(module_namespace, start_module_operator, tmp_path_factory):
    """Each store after the upgrade, with its pods and backups as they were before it."""
    etcd, redis = EtcdContract(module_namespace, "etcd"), RedisContract(module_namespace, "redis")
    common = {"podTemplate": POD, "backup": {"interval": "24h", "podTemplate": RELEASED_JOBS}}
    with released_operator(module_namespace, start_module_operator, tmp_path_factory.mktemp("released")):
        etcd.declare(**common)
        redis.start(**common, **redis.REDUNDANT, tls={"enabled": True})
        etcd.start(**common)
        for store in (etcd, redis):
            eventually(store.backups)
            store.back_up(f"{store.name}-by-hand")
        module_namespace.wait_for(etcd.restore("recovery", backup="etcd-by-hand", force=True))
        for store in (etcd, redis):
            store.edit(backup={"podTemplate": None})
            store.settle()
            eventually(lambda store=store: store.write(LATER) or True)
    assert "rolecall.dev/created-for" not in module_namespace.get("service/redis")["metadata"]["annotations"]
    before = {store: (pod_uids_and_restarts(store), store.backups()) for store in (etcd, redis)}
    operator = start_module_operator(inside=True)
    for store in before:
        eventually(lambda store=store: operator.finished(store.name))
        operator.run_once_more(store.resource)
    return {store.ID: (store, *found) for store, found in before.items()}


@pytest.mark.parametrize("kind", ["etcd", "redis"])
def test_the_store_keeps_its_pods_data_and_backups(stores, kind):
    store, running, backups = stores[kind]
    store.wait_for()
    store.wait_for("BackupHealthy")
    assert pod_uids_and_restarts(store) == running
    store.assert_holds(store.DATA | LATER)
    assert {name: each["location"] for name, each in store.backups().items()} == {
        name: each["location"] for name, each in backups.items()
    }
    for item in store.children("persistentvolumeclaims,secrets").values():
        assert "Prune=false" in item["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]


def test_argo_cd_would_prune_nothing_and_the_old_objects_take_new_labels(stores, module_namespace):
    def of_the_stores():
        found = labelling.objects(module_namespace)
        return {
            name: each
            for name, each in found.items()
            if "app.kubernetes.io/instance" in each["metadata"].get("labels", {})
        }

    assert labelling.pruned_by_argo_cd(of_the_stores(), "app.kubernetes.io/instance") == []
    for store, _, _ in stores.values():
        store.edit(inheritedMetadata={"labels": {"team": "red"}})
        store.wait_for()

    def assert_all_are_labelled():
        assert [name for name, each in of_the_stores().items() if "team" not in each["metadata"]["labels"]] == []
        return True

    eventually(
        assert_all_are_labelled
    )  # a guard is labelled by the run of its backup volume, which follows the store's
    for store, running, _ in stores.values():
        assert pod_uids_and_restarts(store) == running


@pytest.mark.parametrize("kind", ["etcd", "redis"])
def test_its_backup_restores_and_the_store_can_be_deleted(stores, kind):
    store = stores[kind][0]
    store.remove()
    eventually(lambda: not store.children("pods,persistentvolumeclaims,secrets,configmaps,services"))
    copy = type(store)(store.namespace, f"{kind}-copy")
    copy.declare(restoreFrom={"backup": f"{kind}-by-hand"}).wait_for()
    copy.assert_holds(store.DATA | dict.fromkeys(LATER))
    copy.remove()
