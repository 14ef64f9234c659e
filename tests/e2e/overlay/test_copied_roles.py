"""A project's copy of a bundled role is what its commands run."""

import json

import pytest

from tests.support.cluster import condition
from tests.support.project import probe
from tests.support.waiting import eventually

APP = {
    "apiVersion": "rolecall.dev/v1alpha1",
    "kind": "App",
    "metadata": {"name": "web"},
    "spec": {"image": "nginx:1.30.0", "replicas": 0},
}


@pytest.mark.slow
def test_every_command_uses_the_edit_in_a_project_that_has_a_kind_of_its_own(namespace, project, start_operator):
    here, main = {"cwd": project.folder}, project.folder / "roles/app/tasks/main.yml"
    project.tasks("[]")
    namespace.cluster.rolecall("role", "copy", "app", "tasks/main.yml", **here)
    main.write_text(main.read_text().replace("replicas are available", "replicas are at hand"))
    file = project.write("app.yaml", json.dumps(APP))
    assert "at hand" in namespace.rolecall("converge", "-f", file, **here).stdout
    for flags in ((), ("--overlay=.",)):
        assert "at hand" in namespace.rolecall("plan", "app/web", "-o", "json", *flags, **here).stdout

    def message():
        return condition(namespace.get("app/web"), "Ready")["message"]

    operator = start_operator(project=project.folder)
    main.write_text(main.read_text().replace("at hand", "up"))
    eventually(lambda: "are up" in message())
    namespace.apply(probe("own"))
    namespace.wait_for("probe/own")
    operator.kill()

    start_operator(f"--overlay=configmap:{namespace.name}/roles")
    eventually(lambda: "are available" in message())
    assert "does not serve their kinds: roles/probe." in namespace.rolecall("publish", **here).stderr
    eventually(lambda: "are up" in message())


def test_converge_refuses_a_resource_that_an_operator_serves(namespace, project, operate):
    operate("[]", "--selector=shard=a")
    eventually(lambda: namespace.list("leases"))

    def converge(name, shard):
        resource = probe(name)
        resource["metadata"]["labels"] = {"shard": shard}
        file = project.write("resource.yaml", json.dumps(resource))
        return namespace.rolecall("converge", "-f", file, cwd=project.folder, check=False)

    refused = converge("served", "a")
    assert refused.returncode == 1 and "serves Probe" in refused.stderr and not namespace.list("probes")
    assert converge("free", "b").returncode == 0


def copy_and_mark(cluster, folder, role):
    """Copies the role's tasks/main.yml, and gives it a first task that creates a file. Returns that file."""
    cluster.rolecall("role", "copy", role, "tasks/main.yml", cwd=folder)
    main, mark = folder / "roles" / role / "tasks/main.yml", folder / "mark"
    task = f"- {{name: Leave a mark, ansible.builtin.command: touch {mark}, changed_when: false}}\n"
    main.write_text(task + main.read_text().removeprefix("---\n"))
    return mark


@pytest.mark.slow
@pytest.mark.parametrize("role", ["certificates", "helm_chart"])
def test_a_scenario_that_includes_the_role_or_has_a_project_of_its_own_uses_the_edit(cluster, tmp_path, role):
    mark = copy_and_mark(cluster, tmp_path, role)
    cluster.inside("molecule", "test", "-s", role, cwd=tmp_path)
    assert mark.exists()


@pytest.mark.slow
def test_the_copied_drill_kills_the_edited_role(cluster, tmp_path):
    mark = copy_and_mark(cluster, tmp_path, "app")
    result = cluster.rolecall("drill", "drills/app.yaml", "--case=kill-1", "--jobs=2", cwd=tmp_path)
    journal = (tmp_path / ".rolecall/drill/app/kill-1.log").read_text()
    assert mark.exists() and "3 passed" in result.stdout
    assert "(roles/app/tasks/" in journal and "overlay-" not in journal
