"""Overlays, which change roles without a new image, and watches that come from a collection."""

import json
import shutil
import textwrap

import pytest
import yaml

from rolecall import bundle
from tests.support.cluster import ROOT, condition
from tests.support.project import CRD, probe
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def report_task(word):
    return f"- rolecall.ops.report: {{status: {{said: {word}}}}}"


def folder(path, files):
    shutil.rmtree(path, ignore_errors=True)
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def test_publish_canary_and_withdraw_and_keep_the_last_valid_revision(namespace, operate, project, tmp_path):
    def start():
        return operate(report_task("built-in"), f"--overlay=configmap:{namespace.name}/roles")

    def publish(tasks, *flags, **options):
        files = folder(tmp_path / "new", {"roles/probe/tasks/main.yml": tasks})
        return namespace.rolecall("publish", files, *flags, cwd=project.folder, **options)

    def await_reported(**words):
        eventually(
            lambda: {each["metadata"]["name"]: each["status"].get("said") for each in namespace.list("probes")} == words
        )

    def roles(name):
        return condition(namespace.get(f"probe/{name}"), "RolesCurrent")

    operator = start()
    namespace.apply(probe("one"), probe("two"))
    await_reported(one="built-in", two="built-in")
    assert not roles("one")
    first = json.loads(publish(report_task("first"), "-o", "json").stdout)["stable"]
    await_reported(one="first", two="first")
    assert (
        roles("one")["message"] == f"Ran revision {first}."
        and namespace.ask("logs", "probe/one")["runs"][-1]["revision"] == first
    )

    publish(report_task("second"), "--selector", "ring=early")
    namespace.kubectl("label", "probe/two", "ring=early")
    await_reported(one="first", two="second")

    refused = publish(report_task("third") + "\n- no_such_module: {}", check=False)
    assert refused.returncode == 1 and "roles/probe/tasks/main.yml:2" in refused.stderr and first in refused.stdout
    eventually(lambda: roles("one")["status"] == "False" and "no_such_module" in roles("one")["message"])
    operator.kill()
    start()
    namespace.apply(probe("three"))
    await_reported(one="first", two="second", three="first")

    publish(report_task("second"))
    await_reported(one="second", two="second", three="second")
    namespace.rolecall("publish", "--withdraw", cwd=project.folder)
    await_reported(one="built-in", two="built-in", three="built-in")
    assert not roles("one")


def test_each_error_in_a_folder_overlay_is_reported_while_the_last_valid_revision_runs(
    namespace, start_operator, tmp_path
):
    app = "roles/app/tasks/main.yml"
    good = {app: (ROOT / app).read_text().replace("replicas are available", "replicas are at hand")}
    overlay = folder(tmp_path / "overlay", good)
    copy = tmp_path / "installed/ansible_collections/rolecall/ops"  # which must not hide the overlay
    shutil.copytree(
        ROOT, copy, ignore=lambda at, names: [] if at != str(ROOT) else set(names) - {*bundle.COLLECTION_PARTS}
    )
    operator = start_operator(
        f"--overlay={overlay}", environment={"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed")}
    )
    spec = {"image": "nginx:1.30.0", "replicas": 0}
    namespace.apply({"apiVersion": "rolecall.dev/v1alpha1", "kind": "App", "metadata": {"name": "web"}, "spec": spec})
    assert "at hand" in condition(namespace.wait_for("app/web"), "Ready")["message"]
    hook = "hooks/rediscluster/before_scale.yml"
    mistakes = [
        (
            {"roles/stack/tasks/poll.yml": "- debug: {msg: '{{ 1 | no_such }}'}"},
            "poll.yml:1: there is no filter no_such",
        ),
        (
            {hook: "- include_tasks: {file: lib/x.yml}", "hooks/rediscluster/lib/x.yml": "- no_such_module:"},
            "lib/x.yml:1",
        ),
        ({hook: "- include_role: {name: rolecall.ops.stor}"}, "rolecall.ops.stor"),
        ({"plugins/filter/hooks.py": "from typing import Anyy"}, "plugins/filter/hooks.py: ImportError"),
        ({hook: "- import_tasks: before_scale.yml"}, "exit code 250. Look for a file that imports itself"),
    ]
    for files, said in mistakes:
        folder(overlay, good | files)
        eventually(lambda said=said: said in condition(namespace.get("app/web"), "RolesCurrent")["message"])
        assert "at hand" in condition(namespace.get("app/web"), "Ready")["message"]
    assert "left to stock" not in operator.log


def test_a_collection_entry_adds_its_watches_and_crds(namespace, tmp_path):
    crd = json.loads(json.dumps(CRD).replace("test.rolecall.dev", "shared.example.com").replace("robe", "arcel"))
    files = {
        "galaxy.yml": "{namespace: team, name: post, version: 1.0.0, readme: galaxy.yml, authors: [us]}",
        "watches.yaml": "- {group: shared.example.com, version: v1, kind: Parcel, role: parcel, profile: native, vars: {word: theirs}}",
        "deploy/crds/parcel.yaml": yaml.safe_dump(crd),
        "roles/parcel/tasks/main.yml": "- include_tasks: '{{ rolecall_hooks.after_post }}'",
        "hooks/parcel/after_post.yml": "- rolecall.ops.report: {message: '{{ word | team.post.loud }}'}",
        "plugins/filter/mine.py": "class FilterModule:\n  filters = lambda _: {'loud': str.upper}",
    }
    resources = [
        {"apiVersion": "shared.example.com/v1", "kind": "Parcel", "metadata": {"name": "one"}},
        {
            "apiVersion": "rolecall.dev/v1alpha1",
            "kind": "App",
            "metadata": {"name": "web"},
            "spec": {"image": "none", "replicas": 0},
        },
    ]
    mine = {
        "ansible.cfg": "[defaults]\ncollections_path = ./collections",
        "watches.yaml": "- collection: rolecall.ops\n- {collection: team.post, vars: {word: mine}}",
        "resources.yaml": yaml.safe_dump_all(resources),
    }
    options = {"cwd": folder(tmp_path / "mine", mine)}
    assert (
        "ansible-galaxy collection install team.post"
        in namespace.cluster.rolecall("install", check=False, **options).stderr
    )
    namespace.cluster.inside("ansible-galaxy", "collection", "install", folder(tmp_path / "theirs", files), **options)
    installed = namespace.cluster.rolecall("install", **options).stdout
    assert "parcels.shared.example.com" in installed and "redisclusters.rolecall.dev" in installed
    assert "no CRDs of its own" in namespace.cluster.rolecall("uninstall", check=False, **options).stderr
    said = namespace.rolecall("converge", "-f", "resources.yaml", **options).stdout
    assert "Ready: MINE" in said and "Ready: 0 of 0 replicas" in said
