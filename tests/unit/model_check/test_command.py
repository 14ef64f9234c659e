"""`rolecall role check` checks the copy in the current folder, and never the bundled role in its place."""

import json

import pytest
from typer.testing import CliRunner

from rolecall.cli import app
from tests.support.runbook_edits import Edits


@pytest.fixture
def rolecall(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, ["role", *arguments], catch_exceptions=False)


def test_it_checks_the_copy(rolecall, tmp_path):
    assert rolecall("copy", "etcd_cluster", "tasks/main.yml").exit_code == 0
    passed = rolecall("check", "--depth=0")
    assert passed.exit_code == 0 and passed.stdout.startswith("etcd_cluster, as bundled, passes.")

    Edits(tmp_path, "etcd_cluster").replace("etcd.size < etcd.wanted_size", "etcd.size <= etcd.wanted_size")
    failed = rolecall("check", "--depth=0", "-o", "json")
    (verdict,) = json.loads(failed.stdout)["roles"]
    assert (failed.exit_code, verdict["finding"]["rule"]) == (1, "convergence")
    assert verdict["edited"] == ["roles/etcd_cluster/tasks/main.yml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "This project has no copy of a store's role."),
        (("app",), "There is no model of the role app."),
        (("roles/etcd_cluster/",), "roles/etcd_cluster would not be checked"),
    ],
)
def test_it_refuses_to_check_something_else(rolecall, tmp_path, arguments, message):
    Edits(tmp_path, "etcd_cluster").write("- meta: end_role")
    refused = rolecall("check", *arguments)
    assert refused.exit_code == 1 and message in refused.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("roles/etcd_cluster/tasks/main.yml", "- debug:".encode("utf-16"), "save it as UTF-8"),
        ("roles/etcd_cluster/defaults/main/ours.yml", b"a: 1", "loads only roles/etcd_cluster/defaults/main.yml"),
        ("roles/etcd_cluster/vars/main.yaml", b"a: 1", "loads only roles/etcd_cluster/vars/main.yml"),
        ("plugins/filter/etcd_view.py", b"# ours", "replaces a bundled plugin"),
    ],
)
def test_it_refuses_a_file_that_no_run_would_use(rolecall, tmp_path, name, content, message):
    assert rolecall("copy", "etcd_cluster", "tasks/main.yml").exit_code == 0
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(content)
    refused = rolecall("check", "--depth=0")
    assert refused.exit_code == 1 and name in refused.stderr and message in refused.stderr
    assert name in rolecall("diff").stdout
