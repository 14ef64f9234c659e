import pytest
from typer.testing import CliRunner

from rolecall import cli
from tests.support.collections import watch, write


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Where ansible-galaxy puts collections."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_ROLES_PATH", "ANSIBLE_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home/.ansible/collections"


@pytest.fixture
def project(tmp_path, home, monkeypatch):
    write(tmp_path / "project", {"watches.yaml": watch(), "roles/thing/tasks/main.yml": "[]"})
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def check(project):
    """Writes these files, and returns the problems that `rolecall check` then prints."""

    def run(files=None):
        write(project, files or {})
        result = CliRunner().invoke(cli.app, ["check"], catch_exceptions=False)
        return (result.stdout or result.stderr).splitlines() if result.exit_code else []

    return run
