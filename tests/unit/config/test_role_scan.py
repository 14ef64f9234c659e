import re
from pathlib import Path

import pytest

from rolecall.config import ansible_core, role_scan, watches_file
from rolecall.config.watch import Watch
from rolecall.run import extravars


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("{{ found.resources[0].status.word }}", {"word"}),
        ("""{{ cr['status']["word"] }} {{ cr.status.get('other') }}""", {"word", "other"}),
        ("{{ (cr.status | default({})).word }}", {"word"}),
        ("status:\n  word: {{ secret.data.word }}\nstatus: {other: 1}", set()),
        ("{{ pod_status.word }} {{ pod.status.message }} {{ pod.status.conditions }}", set()),
    ],
)
def test_status_fields_read_by_a_neighbouring_role_are_found(tmp_path, text, reads):
    (tmp_path / "roles/included/tasks").mkdir(parents=True)
    (tmp_path / "roles/included/tasks/main.yml").write_text(text)
    assert role_scan.of(tmp_path / "roles/thing", tmp_path).status_reads == reads


def test_a_spec_cannot_set_ansibles_own_variables():
    bundle = Path(ansible_core.sdk().folder).parent
    places = [bundle / "ansible", ansible_core.sdk().folder / "ansible", bundle / "ansible_collections/kubernetes/core"]
    files = [file for place in places for part in ("config/*.yml", "plugins/**/*.py") for file in place.glob(part)]
    names = {name for file in files for name in re.findall(r"name: (ansible_\w+)", file.read_text())}
    assert len(names) > 100
    watch = Watch(version="v1", kind="A", role="a").with_role_scan(role_scan.RoleScan(ansible_names=frozenset(names)))
    given = extravars.from_resource(watch, {"metadata": {"name": "one"}, "spec": dict.fromkeys(names, "x")})
    assert sorted(names & given.keys()) == []


def test_the_vars_of_an_sdk_watch_are_read_as_operator_sdk_reads_them(tmp_path):
    (tmp_path / "roles/a").mkdir(parents=True)
    values = "[12:30, y, N, 1e3, 1.0, 1.5, 0o17, 'y', '1e3', 1e, 1e999, -.5, 08, {y: n}]"
    (tmp_path / "watches.yaml").write_text(f"- {{version: v1, kind: A, role: roles/a, vars: {{all: {values}}}}}")
    found = watches_file.load(tmp_path / "watches.yaml")[0].vars["all"]
    assert str(found) == str(["12:30", True, False, 1000, 1, 1.5, 15, "y", "1e3", "1e", "1e999", -0.5, 8, {"y": False}])
