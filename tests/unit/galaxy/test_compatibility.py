import pytest

from rolecall.cli import common
from rolecall.errors import UsageError
from tests.support.collections import install, watch, write

OLD = watch("Old", "role: thing")
TASKS = "roles/thing/tasks/main.yml"
PLAYS = {"playbooks/site.yml": "- {hosts: localhost}"}


def refusal(project, files=None):
    write(project, files or {})
    try:
        common.watches_to_run(project / "watches.yaml")
    except UsageError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("version", "watches", "is_refused"),
    [
        ("5.2.0", watch(), True),
        ("5.2.0", watch(more="role: thing, ansibleCore: current"), True),
        ("5.3.0", watch(), False),
        ("2.4.0", OLD, False),
        ("2.4.0", OLD + watch(), False),
    ],
)
def test_an_old_kubernetes_core_is_refused_unless_it_is_for_the_old_core(project, home, version, watches, is_refused):
    folder = install(home, "kubernetes.core", version)
    message = refusal(project, {"watches.yaml": watches})
    assert (
        message.startswith(f"Thing: kubernetes.core {version}, in {folder}, leaves `template:`")
        if is_refused
        else not message
    )


def test_the_copy_that_ansible_would_load_is_checked(project, home, monkeypatch):
    install(home, "kubernetes.core", "2.4.0")
    install(project / "fine", "kubernetes.core", "6.0.0")
    assert not refusal(project, {"ansible.cfg": "[defaults]\ncollections_path = fine:~/.ansible/collections"})
    write(project / "git/ansible_collections/kubernetes/core", {"galaxy.yml": "version: 3.2.0"})
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", "git/ansible_collections")
    assert "kubernetes.core 3.2.0" in refusal(project)
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", "none")
    monkeypatch.setenv("PYTHONPATH", str(home))
    assert "kubernetes.core 2.4.0" in refusal(project)


def test_an_old_copy_beside_the_playbook_cannot_be_replaced(project):
    install(project / "playbooks/collections", "kubernetes.core", "2.4.0")
    assert not refusal(project, PLAYS)
    assert refusal(project, {"watches.yaml": OLD + watch(more="profile: native, playbook: playbooks/site.yml")})


def test_an_old_community_kubernetes_is_refused_only_if_used(project, home):
    install(home, "community.kubernetes", "1.2.1")
    assert not refusal(project)
    assert "Use version 2.0.0 or newer" in refusal(project, {TASKS: "- {act: {}, collections: [community.kubernetes]}"})


@pytest.mark.parametrize(
    ("needs", "is_refused"), [(">=2.19.0", True), (">=2.18", False), (">=2.9,<2.12", False), ("?", False)]
)
def test_a_collection_that_needs_a_newer_core_is_refused_only_if_used(project, home, needs, is_refused):
    install(home, "my.things", needs=needs)
    install(
        home, "my.front", files={"meta/runtime.yml": "plugin_routing: {filter: {a: {redirect: my.things.version}}}"}
    )
    assert not refusal(project, {"watches.yaml": OLD + watch()})
    message = refusal(project, {"roles/thing/templates/a.j2": "{{ 1 | my.front.a }}"})
    assert (
        message.startswith("Old: my.things 1.0.0") and "`ansibleCore: current`" in message
        if is_refused
        else not message
    )


@pytest.mark.parametrize(
    ("pin", "is_refused"), [("2.4.0", True), (">=2.0.0,<5.3.0", True), ("==5.2.0", True), ("<6", False), ("*", False)]
)
def test_check_refuses_an_incompatible_pinned_version(check, pin, is_refused):
    problems = check({"requirements.yml": f"collections:\n- {{name: kubernetes.core, version: '{pin}'}}"})
    assert [each.partition(" leaves")[0] for each in problems] == [
        f"requirements.yml:2: Thing: kubernetes.core {pin}"
    ] * is_refused
    assert not check({"watches.yaml": OLD + watch()})
