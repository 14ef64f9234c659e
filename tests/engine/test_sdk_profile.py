"""With the sdk profile, a role sees the same variables and template results as under Operator SDK."""

import os
import shutil
from pathlib import Path

import pytest
import yaml

from rolecall.config import ansible_core
from rolecall.engine import runner_folders
from tests.support.sdk_role import ENGINES

WEB_PROXY = "http://proxy.invalid:3128"  # never called


@ENGINES
def test_template_results_paths_and_settings_match_operator_sdk(isolated_role, warm):
    isolated_role.project.write("roles/probe/templates/nothing.j2", "{% if false %}kind: Ingress{% endif %}")
    isolated_role.project.write("ansible.cfg", "[defaults]\nremote_user = configured")
    facts = {
        "doubled": "{{ size * 2 }}",
        "seen": "{{ [] | length }}",
        "with_true": '{"enabled": true, "size": {{ size }}}',
        "joined": "{{ '[' ~ size ~ ']' }}",
    }
    before = [{"set_fact": facts}, {"command": "pwd", "register": "pwd", "when": "'{{ mode }}' == 'fast'"}]
    expected = {
        "{{ size + 1 }}": "4",
        "{{ doubled + ' copies' }}": "6 copies",
        "{{ seen < '30' }}": True,
        "{{ with_true | type_debug }} {{ joined | type_debug }} {{ mode | type_debug }}": "dict list str",
        "{% if never_set is number %}a number{% else %}not a number{% endif %}": "not a number",
        "{{ lookup('template', 'nothing.j2') is string }}": True,
        "{{ [1] | to_json }}": "[1]",
        "{{ nested }}": {"inner_key": {"a": ["two words", 1]}},
        "{{ hostvars.localhost.inventory_file }}": f"{isolated_role.folder}/inventory/hosts",
        "{{ playbook_dir }}": f"{isolated_role.folder}/project",
        "{{ pwd.stdout }}": f"{isolated_role.folder}/project",
        "{{ '.' | realpath }}": f"{isolated_role.folder}/project",
        "{{ role_name }} {{ ansible_play_name }} {{ group_names }}": "probe localhost ['ungrouped']",
        "{{ lookup('config', 'DEFAULT_REMOTE_USER') }}": "configured",
    }
    spec = {"size": 3, "mode": "fast", "nested": {"innerKey": {"a": ["two words", 1]}}}
    for _ in range(1 + warm):  # the second run uses the templates that the first one cached
        assert (
            dict(zip(expected, isolated_role.values(list(expected), spec, warm, before=before), strict=True))
            == expected
        )
    assert not list(isolated_role.folder.glob("project/*"))


def test_a_playbook_runs_in_place_with_a_copy_of_the_given_inventory(isolated_role, monkeypatch):
    hosts = isolated_role.project.write("inventory.ini", "")
    monkeypatch.setenv("ANSIBLE_INVENTORY", str(hosts))
    seen = ["{{ playbook_dir }}", "{{ '.' | realpath }}", "{{ inventory_file }}", "{{ word }}", "{{ before }} {{ cr }}"]
    tasks = [{"set_fact": {"before": "{{ cr.kind }}", "cr": "mine"}}, {"name": "seen", "debug": {"msg": seen}}]
    playbook = isolated_role.project.write("playbooks/p.yml", yaml.safe_dump([{"hosts": "localhost", "tasks": tasks}]))
    for word in ("old", "new"):
        hosts.write_text(f"localhost ansible_connection=local word={word}")
        found = isolated_role.run("", playbook="playbooks/p.yml").results["seen"]["msg"]
        assert found == [
            str(playbook.parent),
            f"{isolated_role.folder}/project",
            f"{isolated_role.folder}/inventory/hosts",
            word,
            "Probe mine",
        ]


def test_a_runner_folder_of_another_user_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(runner_folders, "_ROOT", tmp_path / "shared/runner")
    folders = runner_folders.RunnerFolders(tmp_path / "private", "localhost")
    assert folders.prepare(Path("one"))[1] == tmp_path / "shared/runner/one/project"
    if os.getuid():
        monkeypatch.setattr(os, "getuid", lambda: 4242)
    else:
        os.chown(tmp_path / "shared", 4242, 4242)
    assert folders.prepare(Path("one"))[1] == tmp_path / "private/one/project"


def test_a_project_can_ask_for_the_current_core(role):
    found = role.values(
        ["{{ size + 1 }}", "{{ ansible_version.full }}", "{{ playbook_dir }}"], {"size": 3}, ansibleCore="current"
    )
    assert found == [4, ansible_core.current().version, f"{role.folder}/project"]


def test_a_spec_key_with_the_ansible_prefix_is_passed_but_cannot_change_the_connection(role):
    spec = {"ansibleImage": "a:1", "ansibleConnection": "ssh", "ansibleUnknown": "x"}
    templates = ["{{ ansible_image }}", "{{ ansible_connection }}", "{{ ('ansible_' ~ 'unknown') in vars }}"]
    assert role.values(templates, spec) == ["a:1", "local", False]


def test_a_failure_names_its_file_and_line_and_quotes_no_source(role):
    place = "(roles/probe/tasks/main.yml:1)"
    assert (
        role.failure("- debug: {msg: '{{ nope }}'}") == f"TaskFailed: Task 'debug' {place} failed: 'nope' is undefined"
    )
    assert (
        role.failure("- {debug: {}, ping: {}}") == f"PlaybookError: conflicting action statements: debug, ping {place}"
    )


def test_a_bundled_role_or_a_copy_of_one_never_runs_on_2_18(role):
    shutil.copytree(Path(__file__).parents[2] / "roles/app", role.project.folder / "roles/copied")
    for name in ("rolecall.ops.redis_cluster", "copied"):
        assert "Add `ansibleCore: current`" in role.failure([{"include_role": {"name": name}}])


@pytest.mark.parametrize(
    ("given", "changed"),
    [
        ({}, {}),
        ({"NO_PROXY": ".svc"}, {}),
        ({"HTTPS_PROXY": WEB_PROXY, "NO_PROXY": ".svc, 127.0.0.1,localhost"}, {}),
        ({"HTTPS_PROXY": WEB_PROXY}, {"NO_PROXY": "127.0.0.1"}),
        ({"https_proxy": WEB_PROXY, "no_proxy": ".svc", "NO_PROXY": "127.0.0.1"}, {"no_proxy": ".svc,127.0.0.1"}),
    ],
)
def test_proxy_settings_that_a_role_copies_into_pods_change_only_to_exempt_the_api_proxy(
    isolated_role, monkeypatch, given, changed
):
    names = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
    for name in names:
        monkeypatch.delenv(name, raising=False)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    seen = isolated_role.values({name: f"{{{{ lookup('env', '{name}') }}}}" for name in names})
    assert seen == dict.fromkeys(names, "") | given | changed
