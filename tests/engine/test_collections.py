"""Which collections a real run can use, and the error it reports for a missing plugin."""

import asyncio
import dataclasses

import pytest

from rolecall.config import ansible_core, watches_file
from rolecall.loop import runtime
from rolecall.loop.options import Options
from rolecall.overlay.revision import Revision
from rolecall.overlay.syntax_check import InvalidOverlay
from rolecall.run.events import EventReader
from rolecall.run.job import environment_for, job_for
from tests.support.collections import install, watch, write

SECRET = "hunter2"
GENERAL = "needs the collection community.general: add that to requirements.yml"
# Tasks that fail under no_log, with what the message must contain. Each is rescued, so that one run covers them all.
FAILING_TASKS = {
    'debug: {msg: "{{ password | json_query(password) }}"}': f"json_query {GENERAL}",
    'debug: {msg: "{{ item | community.general.dict_kv(1) }}"}, loop: [1, 2]': f"community.general.dict_kv {GENERAL}",
    'debug: {msg: "{{ password | to_jsn if password else 0 }}"}': "to_jsn was not found: correct its name",
    "debug: {}, when: password is ansible.utils.ipv4": "ansible.utils.ipv4 needs the collection ansible.utils",
    "debug: {msg: \"{{ [password] | map('ipaddr') | list }}\"}": "ipaddr needs the collection ansible.netcommon",
    "debug: {msg: \"{{ lookup('community.general.dig', password) }}\"}": f"The lookup community.general.dig {GENERAL}",
    "debug: {}, loop: \"{{ q('dig', password) }}\"": f"The lookup dig {GENERAL}",
    "template: {src: broken.j2, dest: /dev/null}": f"community.general.counter {GENERAL}",
    "kubernetes.core.k8s: {template: broken.j2}": f"community.general.counter {GENERAL}",
    "include_tasks: \"{{ 'a.yml' | json_query('a') }}\"": f"json_query {GENERAL}",
    "action: \"{{ 'community.general.ini_file' }}\"": f"The module community.general.ini_file {GENERAL}",
    "debug: {msg: \"{{ [{'a': 1}] | selectattr('a', password) | list }}\"}": "whose name is computed",
    'fail: {msg: "{{ password }}"}': "",
}


@pytest.fixture(autouse=True)
def _own_collections_path(tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", str(tmp_path / "installed"))


def run_each(project, warm=True, overlay=None):
    """Runs each entry of watches.yaml once, and returns the outcomes."""
    watches = watches_file.load(project / "watches.yaml")

    async def work():
        async with runtime.start_engine(watches, Options(project, 2, warm)) as engine:
            more = {}
            if overlay:
                environments = {each.core: environment_for(each) for each in watches}
                more = (await Revision(engine, project, overlay).prepare(watches, environments)).environment
            return await asyncio.gather(*(run(engine, each, more) for each in watches))

    async def run(engine, each, more):
        resource = {"metadata": {"name": "one", "namespace": "here"}, "spec": {"password": SECRET}}
        job, reader = job_for(each, resource, {}), EventReader([project])
        job = dataclasses.replace(job, gather_facts=False, environment={**job.environment, **more})
        ending = await engine.run(job, reader.read)
        assert not [fallback for fallback in ending.fallbacks if not fallback.task]
        return reader.outcome(ending, None)

    return asyncio.run(work())


BOTH_CORES = watch("New") + watch("Old", "role: thing")


@pytest.mark.parametrize("warm", [True, False])
def test_a_missing_plugin_is_named_under_no_log_and_nothing_else_is(tmp_path, warm):
    tasks = [f"- {{block: [{{{task}, no_log: true}}], rescue: [meta: noop]}}" for task in FAILING_TASKS]
    files = {
        "Dockerfile": "FROM rolecall",
        "watches.yaml": BOTH_CORES,
        "roles/thing/tasks/main.yml": "\n".join(
            [*tasks, f"- {{{next(iter(FAILING_TASKS))}, no_log: true, name: Last}}"]
        ),
        "roles/thing/templates/broken.j2": "a: {{ password | community.general.counter }}",
    }
    write(tmp_path, files)
    for result in run_each(tmp_path, warm):
        failed = [each.message for each in result.tasks if each.result == "failed"]
        for (task, expected), message in zip(FAILING_TASKS.items(), failed[:-1], strict=True):
            assert expected in message if expected else message == "its output is hidden by no_log", task
        assert result.failure.message.startswith("Task 'Last' (roles/thing/tasks/main.yml:")
        assert f"json_query {GENERAL}" in result.failure.message
        assert SECRET not in repr(result)


def test_a_run_sees_listed_and_installed_collections_but_not_the_rest_of_the_ansible_package(tmp_path, monkeypatch):
    install(tmp_path / "installed", "by.galaxy", dependencies={"ansible.utils": "*"})
    install(tmp_path / "site", "by.pip")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    files = {
        "requirements.yml": "collections: [by.galaxy]",
        "watches.yaml": BOTH_CORES,
        "roles/thing/tasks/main.yml": """
            - assert: {that: [0 | by.pip.version == 0 | by.galaxy.version, "'ansible.utils.ipaddr' is filter"]}
            - {operator_sdk.util.k8s_status: {}, when: false}
            - {kubernetes.core.k8s: {}, when: false}
            - {rolecall.ops.report: {}, when: false}
            - {name: Query, debug: {msg: "{{ {} | json_query('a') }}"}}
        """,
    }
    write(tmp_path, files)
    for result in run_each(tmp_path):
        assert result.failure.message.startswith("Task 'Query'") and GENERAL in result.failure.message


@pytest.mark.parametrize(
    ("task", "plugin"),
    [
        ("ini_file: {}", "The module ini_file"),
        ("{include_tasks: module.yml, no_log: true}", "The module community.general.ini_file"),
        ("{debug: {}, with_dig: [a], no_log: true}", "The lookup dig"),
    ],
)
def test_a_task_that_cannot_be_loaded_names_the_missing_collection(tmp_path, task, plugin):
    files = {"roles/thing/tasks/main.yml": f"- {task}", "roles/thing/tasks/module.yml": "- community.general.ini_file:"}
    write(tmp_path, files | {"Dockerfile": "", "watches.yaml": BOTH_CORES})
    for result in run_each(tmp_path, warm=False):
        assert f"{plugin} {GENERAL}" in result.failure.message


def test_the_current_core_uses_the_bundled_kubernetes_core_instead_of_an_old_one_even_with_an_overlay(tmp_path, caplog):
    caplog.set_level("INFO")
    install(tmp_path / "installed", "kubernetes.core", "2.4.0")
    which = "- fail: {msg: \"{{ 'ours' if 'kubernetes.core.k8s_config_resource_name' is filter else 'theirs' }}\"}"
    files = {"Dockerfile": "", "watches.yaml": BOTH_CORES, "roles/thing/tasks/main.yml": which}
    write(tmp_path, files)
    new, old = run_each(tmp_path, overlay={"roles/thing/vars/main.yml": b"a: 1"})
    assert new.failure.message.endswith("failed: ours")
    assert "failed: ours" not in old.failure.message
    assert (
        f"the installed kubernetes.core 2.4.0 gives wrong results on ansible-core {ansible_core.current().name}"
        in caplog.text
    )


def test_an_overlay_is_refused_for_a_lookup_that_the_operator_lacks(tmp_path):
    """Listing the collection in requirements.yml does not help, because the running image is already built."""
    write(
        tmp_path,
        {"requirements.yml": "collections: [my.things]", "watches.yaml": watch(), "roles/thing/tasks/main.yml": "[]"},
    )
    overlay = {"roles/thing/tasks/main.yml": b"- debug:\n    msg: \"{{ q('my.things.find') }}\""}
    with pytest.raises(
        InvalidOverlay, match=r"main.yml:2: the lookup my.things.find needs the collection my.things, which the op"
    ):
        run_each(tmp_path, warm=False, overlay=overlay)
