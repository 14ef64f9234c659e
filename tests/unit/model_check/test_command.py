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
