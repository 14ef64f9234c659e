"""Each store's backup driver is found by kind, and agrees with its templates, its commands and the watches."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml
from ansible.errors import AnsibleError

from plugins.lookup import backup_driver
from rolecall_jobs import __main__ as jobs
from rolecall_jobs import reading
from rolecall_jobs.errors import PermanentError
from rolecall_jobs.etcd import commands as etcd
from rolecall_jobs.redis import commands as redis
from rolecall_jobs.storage import Volume
from tests.support.cluster import ROOT

ROLES = ROOT / "roles"
WATCHES = yaml.safe_load((ROOT / "watches.yaml").read_text())
BACKUP_KINDS = [watch["kind"] for watch in WATCHES if watch["playbook"] == "playbooks/backup.yml"]
TOY = """\
kinds: {store: Toy, backup: ToyBackup}
label: toy
service_suffix: ""
init_containers: []
jobs:
  toy-backup: {command: toy-backup}
  toy-proven-backup: {command: toy-backup}
"""


def roles_with(tmp_path, text):
    """A folder of roles, with etcd's driver and this one."""
    shutil.copytree(ROLES / "etcd_cluster/backup", tmp_path / "roles/etcd_cluster/backup")
    (tmp_path / "roles/toy/backup").mkdir(parents=True)
    (tmp_path / "roles/toy/backup/driver.yml").write_bytes(text.encode())
    return tmp_path / "roles"


@pytest.mark.parametrize("kind", BACKUP_KINDS)
def test_a_driver_names_only_what_exists(kind):
    driver = backup_driver.find(kind, ROLES)
    assert set(driver["kinds"].values()) <= {watch["kind"] for watch in WATCHES}
    commands = {job[key] for job in driver["jobs"].values() for key in ("prepare", "command") if key in job}
    assert commands == jobs.commands(driver["name"]).keys() - {"find", "delete", "send", "receive"}
    scratch = (ROLES / driver["folder"] / "scratch.yml.j2").read_text()
    names = set(re.findall(r"^- name: (\w+)", scratch, re.MULTILINE))
    assert set(driver["init_containers"]) == names | {"prepare" for job in driver["jobs"].values() if "prepare" in job}


def test_the_backup_role_names_no_store():
    stores = re.compile("|".join(jobs.stores()), re.IGNORECASE)
    assert [path.name for path in ROLES.glob("backup/**/*.*") if stores.search(path.read_text())] == []


@pytest.mark.parametrize("text", [TOY, "\ufeff" + TOY.replace("\n", "\r\n").rstrip()], ids=["clean", "from Windows"])
def test_a_new_store_needs_only_a_file(tmp_path, text):
    roles = roles_with(tmp_path, text)
    (roles / "toy/backup/driver.yml~").write_text("[")
    found = [backup_driver.find(kind, roles)["name"] for kind in ("Toy", "ToyBackup", "EtcdRestore")]
    assert found == ["toy", "toy", "etcd"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("store: Toy", "store: Other", "No backup driver lists the kind Toy. .* are EtcdCluster, .*, Other, ToyBackup"),
        ("store: Toy, ", "", "roles/toy/backup/driver.yml: set kinds.store"),
        (TOY, "", "roles/toy/backup/driver.yml: set kinds.store"),
        ("label: toy", "lable: toy", r"set label \(a str\)"),
        ("toy-proven-backup", "toy-proof", "set jobs.toy-proven-backup.command"),
        ("[]", "[", "roles/toy/backup/driver.yml is not valid YAML"),
    ],
)
def test_a_missing_or_wrong_driver_is_named(tmp_path, old, new, message):
    with pytest.raises(AnsibleError, match=message):
        backup_driver.find("Toy", roles_with(tmp_path, TOY.replace(old, new)))


def test_two_drivers_for_one_kind_are_refused(tmp_path):
    with pytest.raises(AnsibleError, match=r"Both roles/etcd_cluster/\S+ and roles/toy/\S+ list the kind EtcdCluster"):
        backup_driver.find("EtcdCluster", roles_with(tmp_path, TOY.replace("store: Toy", "store: EtcdCluster")))


def test_an_unknown_command_is_answered_with_the_known_ones():
    ended = subprocess.run([sys.executable, "-m", "rolecall_jobs", "toy-backup"], capture_output=True, text=True)
    assert ended.returncode == 1 and re.match(r"Name one command: delete, .*etcd-fetch, .*redis-load", ended.stderr)


def test_each_store_says_which_plain_files_are_its_backup(tmp_path):
    for name in ("a.rdb", "b.rdb.age", "a.db", "notes.txt"):
        (tmp_path / name).touch()
    storage = Volume(tmp_path, "backups")
    assert list(reading.find(storage, "", "redis", plain=redis.PLAIN_FILES).files) == ["a.rdb", "b.rdb.age"]
    assert list(reading.find(storage, "", "etcd", plain=etcd.PLAIN_FILES).files) == ["a.db"]
    (tmp_path / "b.snapshot").touch()
    with pytest.raises(PermanentError, match="has 2 snapshots"):
        reading.find(storage, "", "etcd", plain=etcd.PLAIN_FILES)
