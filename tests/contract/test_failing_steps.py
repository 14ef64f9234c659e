"""A step that keeps failing stops neither backups, nor the renewal of certificates, nor healing."""

import shutil

import pytest
import yaml

from tests.support import overlay
from tests.support.cluster import ROOT, condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.contract

FAILING = {
    "name": "Ask the change calendar",
    "ansible.builtin.fail": {"msg": "the calendar is down"},
}


@pytest.fixture(scope="module")
def failing_roles(tmp_path_factory):
    """The bundled roles, with a task in some files that fails while the store's label `fail` names that file."""
    folder = tmp_path_factory.mktemp("overlay")
    for role in (*ROOT.glob("roles/*_cluster"), ROOT / "roles/redis"):
        tasks = shutil.copytree(role / "tasks", folder / "roles" / role.name / "tasks")
        for name in ("read", "check"):
            failing = FAILING | {"when": f"cr.metadata.labels.fail | default('') == '{name}'"}
            steps = yaml.safe_load((tasks / f"{name}.yml").read_text())
            (tasks / f"{name}.yml").write_text(yaml.safe_dump([failing, *steps], sort_keys=False))
    return overlay.record(folder)


@pytest.fixture(scope="module")
def restricted(module_namespace, start_module_operator, failing_roles):
    """A namespace whose operator runs those roles."""
    module_namespace.kubectl("label", "ns", module_namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    start_module_operator(overlay=failing_roles, inside=True)
    return module_namespace


def fail_in(store, name):
    store.namespace.kubectl("label", "--overwrite", store.resource, f"fail={name}")
    store.namespace.kubectl("annotate", "--overwrite", store.resource, f"rolecall.dev/reconcile={name}")
    eventually(lambda: f"/{name}.yml:1) failed: the calendar" in store.message(status="False", reason="TaskFailed"))


def test_backups_and_certificates_go_on_when_the_first_task_fails(store):
    store.start(backup={"interval": "30s"}, tls={"enabled": True, "duration": "60s"})
    fail_in(store, "read")
    assert condition(store.namespace.get(store.resource), "Available")["reason"] == "NotChecked"
    backups, certificate = set(store.backups()), store.served_certificate()
    connection = store.material(f"{store.name}-connection")

    eventually(lambda: len(set(store.backups()) - backups) >= 2, timeout=180)
    eventually(lambda: store.served_certificate() != certificate)
    eventually(lambda: store.connects_with(store.material(f"{store.name}-connection")))
    if "tls.crt" in connection:
        assert store.secret("connection", "tls.crt") != connection["tls.crt"]
    eventually(lambda: store.status()["backup"]["lastGood"] not in backups)
    assert condition(store.namespace.get(store.resource), "BackupHealthy")["status"] == "True"
    store.assert_holds(store.DATA)


def test_a_lost_volume_is_healed_while_the_spec_cannot_be_checked(store):
    store.start(**store.REDUNDANT)
    fail_in(store, "check")
    before = store.server_ids()
    store.delete_pods(f"{store.name}-{store.FIRST_POD}", volumes=True)
    eventually(lambda: len(store.server_ids()) == len(before) and len(store.server_ids() - before) == 1, timeout=180)
    assert "the calendar is down" in store.message(status="False", reason="TaskFailed")
    store.assert_holds(store.DATA)


@pytest.mark.slow
def test_settings_that_a_person_has_broken_in_a_config_map_are_written_again(store):
    def saved():
        found = store.children("configmaps").items()
        return {
            (name, key): text
            for name, item in found
            for key, text in item["data"].items()
            if key.endswith((".json", ".cnf"))
        }

    before, pods = store.start() and saved(), store.uids("pods")
    assert before
    for (name, key), text in before.items():
        store.namespace.patch(name, {"data": {key: text + " edited"}})
    eventually(lambda: not any(text.endswith(" edited") for text in saved().values()))
    store.wait_for()
    assert saved().keys() == before.keys() and store.uids("pods") == pods
