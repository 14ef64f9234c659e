"""`rolecall role copy`, `diff` and `merge`, against a small release that the tests can change."""

import shutil

import pytest
import yaml
from typer.testing import CliRunner

from rolecall import bundle, cli
from rolecall.config import watches_file
from rolecall.errors import UsageError
from rolecall.overlay import copies, trees
from rolecall_tools.role_copies import upstream
from tests.support.overlay import small_release, steps, write

MAIN, STEP = "roles/db/tasks/main.yml", "roles/db/tasks/grow.yml"


@pytest.fixture
def release(tmp_path, monkeypatch):
    return small_release(tmp_path / "release", monkeypatch)


@pytest.fixture
def project(release, tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def role(*arguments, code=0):
    result = CliRunner().invoke(cli.app, ["role", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def replace(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_one_file_comes_with_the_tests_and_goes_over_the_bundled_role(project):
    role("copy", "db", "tasks/main.yml")
    assert not (project / STEP).exists() and (project / "drills/db.yaml").exists()
    assert sorted(each.name for each in project.glob("molecule/*")) == ["_shared", "db", "db_heal"]
    assert yaml.safe_load((project / "molecule/db/molecule.yml").read_text())["scenario"] == {"name": "db", "a": 1}
    assert role("diff") == "No file is changed.\n"
    replace(project / MAIN, "main 3", "mine")
    assert f"+++ b/{MAIN}" in role("diff") and "+- name: mine" in role("diff")
    with copies.effective_collection(project) as collection:
        assert "mine" in (collection / MAIN).read_text() and (collection / STEP).exists()
    assert f"Your {MAIN} is kept" in role("copy", "db") and "mine" in (project / MAIN).read_text()


def test_a_project_with_kinds_of_its_own_gets_the_kinds_of_the_role_once(project):
    write(project, {"watches.yaml": "- {version: v1, kind: Own, role: own}", "roles/own/tasks/main.yml": "[]"})
    role("copy", "store")
    role("copy", "db")
    assert [watch.kind for watch in watches_file.load(project / "watches.yaml")] == ["Own", "Db"]


def test_a_subfolder_belongs_to_the_project(project, monkeypatch):
    role("copy", "db")
    monkeypatch.chdir(project / "roles/db")
    assert bundle.project_root() == project and role("diff") == "No file is changed.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("copy dbs", "Did you mean db?"),
        ("copy db grow.yml", "Did you mean tasks/grow.yml?"),
        ("copy db ../../watches.yaml", "has no file"),
        ("copy web", "roles/web exists"),
        ("diff", "no copy of a bundled role"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(project, arguments, message):
    before = contents(write(project, {"roles/web/tasks/main.yml": "[]"}))
    assert message in role(*arguments.split(), code=1) and contents(project) == before


def test_a_merge_keeps_both_changes_and_the_editors_line_ends(project, release):
    role("copy", "db")
    replace(project / MAIN, "main 1", "mine")
    for name in (MAIN, STEP):
        (project / name).write_bytes(b"\xef\xbb\xbf" + (project / name).read_bytes().strip().replace(b"\n", b"\r\n"))
    write(project, {f"{MAIN}.bak": "junk", f"{MAIN}~": "junk"})
    edit = role("diff")
    assert STEP not in edit and edit.count("\n+") == 2
    replace(release / MAIN, "main 8", "theirs")
    write(release, {"roles/db/tasks/new.yml": "[]", "drills/db.yaml": "resource: {kind: Db, spec: {}}"})
    with pytest.raises(UsageError, match="rolecall role merge"):
        copies.read(project)
    assert "role merge" in role("copy", "db", code=1)
    role("merge")
    assert b"mine\r\n" in (project / MAIN).read_bytes() and b"theirs\r\n" in (project / MAIN).read_bytes()
    assert "roles/db/tasks/new.yml" in copies.read(project) and "spec" in (project / "drills/db.yaml").read_text()
    assert role("diff") == edit


def test_a_conflict_is_marked_and_stops_everything_until_it_is_resolved(project, release):
    role("copy", "db", "tasks")
    replace(project / MAIN, "main 1", "mine")
    replace(release / MAIN, "main 1", "theirs")
    assert f"conflict  {MAIN}" in role("merge", code=1)
    assert all(word in (project / MAIN).read_text() for word in ("<<<<<<< yours", "mine", "main 1", "theirs"))
    with pytest.raises(UsageError, match=f"{MAIN}:3: a merge conflict"):
        copies.read(project)
    assert "earlier merge" in role("merge", code=1)
    write(project, {MAIN: steps("main").replace("main 1", "both")})
    assert copies.read(project) and "-- name: theirs\n+- name: both" in role("diff")


def test_an_edit_follows_its_file_to_a_new_name(project, release):
    role("copy", "db", "tasks/grow.yml")
    replace(project / STEP, "grow 1", "mine")
    (release / STEP).rename(release / "roles/db/tasks/add.yml")
    assert f"moved     roles/db/tasks/add.yml: it was {STEP}" in role("merge")
    assert "mine" in (project / "roles/db/tasks/add.yml").read_text() and not (project / STEP).exists()


def test_an_edit_of_a_removed_file_is_kept_and_reported_until_it_is_deleted(project, release):
    role("copy", "db")
    replace(project / STEP, "grow 1", "mine")
    (release / STEP).unlink()
    shutil.rmtree(release / "molecule/db_heal")
    assert f"kept      {STEP}" in role("merge", code=1) and not any(project.glob("molecule/db_heal/*"))
    assert "-- name: grow 1\n+- name: mine" in role("diff") and STEP in role("merge", code=1)
    with pytest.raises(UsageError, match="replaces no file"):
        copies.read(project)
    (project / STEP).unlink()
    assert copies.read(project) and "based on the installed release" in role("merge")


def test_without_git_nothing_is_merged(project, release, monkeypatch):
    role("copy", "db")
    replace(project / MAIN, "main 1", "mine")
    replace(release / MAIN, "main 8", "theirs")
    replace(release / STEP, "grow 8", "theirs")
    monkeypatch.setenv("PATH", str(project))
    before = contents(project)
    assert "Install git" in role("merge", code=1) and contents(project) == before


@pytest.mark.parametrize("name", ["origin.json", ".origin.tar.gz"])
def test_a_damaged_record_is_named(project, name):
    role("copy", "db")
    (project / "roles/db" / name).write_text("{")
    assert f"roles/db/{name}" in role("merge", code=1)


def test_the_real_scenarios_and_drills_need_nothing_from_the_repository():
    files = {name: text for each in ("etcd_cluster", "certificates") for name, text in upstream.files(each).items()}
    assert {
        "drills/etcd.yaml",
        "molecule/etcd_cluster/verify.yml",
        *trees.read_part(bundle.ROOT, "roles/certificates"),
    } <= {*files}
    tests = b"".join(text for name, text in files.items() if not name.startswith("roles/"))
    assert b"-m, tests." not in tests and b"name: rolecall.ops." not in tests and b"role path certificates" in tests
