"""The long-lived fork server handles edited files, crashes and cancelled runs correctly."""

import dataclasses
import os
import shutil
import socket
import tempfile
import uuid

import psutil
import pytest

from rolecall.config import ansible_core
from rolecall.engine.job import Job
from tests.support.cluster import ROOT
from tests.support.project import Project
from tests.support.waiting import eventually

MODULE = "from ansible.module_utils.basic import AnsibleModule\n{}\nAnsibleModule({{}}).exit_json(word={})\n"
FILTER = "class FilterModule:\n    def filters(self):\n        return {{'word': lambda _: '{}'}}\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return Project(tmp_path / "project")


def job_with(project, tasks):
    project.tasks(tasks)
    return Job(role=str(project.folder / "roles/probe"), fast_modules=["local"], deadline=300)


@pytest.fixture
def new_processes():
    """A function that lists this process's descendants, except those that were there before the test."""
    before = psutil.Process().children(recursive=True)
    return lambda: [child for child in psutil.Process().children(recursive=True) if child not in before]


def fork_servers():
    return [child for child in psutil.Process().children() if "rolecall.engine.warm.server" in child.cmdline()]


def test_an_edit_applies_at_the_next_run(start_engine, project, monkeypatch, core):
    ours = "collections/ansible_collections/rolecall/ops"
    shutil.copytree(ROOT / "plugins", project.folder / ours / "plugins")
    monkeypatch.setenv("ANSIBLE_COLLECTIONS_PATH", str(project.folder / "collections"))
    project.write(f"{ours}/plugins/modules/say.py", MODULE.format("from ..module_utils.words import WORD", "WORD"))
    tasks = """
        - {name: module, rolecall.ops.say: {}, register: ours}
        - {name: local, local: {}, register: local}
        - name: all
          debug:
            msg: ["%s", "{{ variable }}", "{{ lookup('template', 't.j2') }}", "{{ 0 | word }}", "{{ local.word }}",
                  "{{ 0 | rolecall.ops.word }}", "{{ ours.word }}", "{{ lookup('config', 'DEFAULT_REMOTE_USER') }}"]
    """
    edits = [
        lambda word: project.tasks(tasks % word),
        lambda word: project.write("roles/probe/vars/main.yml", f"variable: {word}"),
        lambda word: project.write("roles/probe/templates/t.j2", "{{ '" + word + "' }}"),
        lambda word: project.write("roles/probe/filter_plugins/f.py", FILTER.format(word)),
        lambda word: project.write("roles/probe/library/local.py", MODULE.format("", repr(word))),
        lambda word: project.write(f"{ours}/plugins/filter/words.py", FILTER.format(word)),
        lambda word: project.write(f"{ours}/plugins/module_utils/words.py", f"WORD = '{word}'"),
        lambda word: project.write("ansible.cfg", f"[defaults]\nremote_user = {word}"),
    ]
    job = job_with(project, "")
    for edit in edits:
        edit("old")
    engine = start_engine(project.folder, core=core)
    for done in range(len(edits) + 1):
        if done:
            edits[done - 1]("new")  # the file keeps its size, and often its mtime in seconds
        run = engine.run_job(job)
        assert run.results.get("all", {}).get("msg") == ["new"] * done + ["old"] * (len(edits) - done), run.output
        assert not run.ending.fallbacks

    project.write(f"{ours}/plugins/module_utils/words.py", "not Python")
    assert engine.run_job(job).ending.exit_code == 2
    edits[6]("fixed")
    assert engine.run_job(job).results["module"]["word"] == "fixed"


def test_a_filter_that_starts_to_take_the_context_still_works(start_engine, project, core):
    project.write("roles/probe/filter_plugins/f.py", FILTER.format("old"))
    job = job_with(project, "- {name: say, debug: {msg: '{{ 0 | word }}'}}\n- pause: {seconds: 1}")
    engine = start_engine(project.folder, core=core)
    assert engine.run_job(job).results["say"]["msg"] == "old"
    source = FILTER.format("new").replace(
        "lambda _: 'new'", "__import__('jinja2').pass_context(lambda context, _: 'new')"
    )
    project.write("roles/probe/filter_plugins/f.py", source)
    run = engine.run_job(job)
    assert (run.results["say"]["msg"], run.ending.exit_code) == ("new", 0)


def test_a_failing_event_handler_leaves_no_run_behind(start_engine, project, new_processes):
    class Refusing(list):
        def append(self, event):
            raise RuntimeError

    with pytest.raises(RuntimeError):
        start_engine(project.folder).start(job_with(project, "- command: sleep 600"), Refusing()).result()
    eventually(lambda: new_processes() == fork_servers())


def test_no_state_leaks_from_one_run_to_the_next(start_engine, project, core):
    project.write(
        "roles/probe/library/local.py",
        MODULE.format("import json; json.calls = getattr(json, 'calls', 0) + 1", "json.calls"),
    )
    job = job_with(
        project, "- {name: count, local: {}}\n- {name: random, debug: {msg: '{{ 1000000000000 | random }}'}}"
    )
    engine = start_engine(project.folder, core=core)
    first, second = engine.run_job(job).results, engine.run_job(job).results
    assert first["count"]["word"] == second["count"]["word"] == 1
    assert first["random"]["msg"] != second["random"]["msg"]


def test_kubernetes_core_calls_the_proxy_through_its_local_socket(start_engine, project):
    name = f"test-{uuid.uuid4().hex}"
    cluster = {"server": "https://127.0.0.1:1", "extensions": [{"name": "rolecall", "extension": {"socket": name}}]}
    kubeconfig = {
        "current-context": "run",
        "clusters": [{"name": "proxy", "cluster": cluster}],
        "users": [{"name": "run", "user": {"token": "the-token"}}],
        "contexts": [{"name": "run", "context": {"cluster": "proxy", "user": "run"}}],
    }
    job = dataclasses.replace(job_with(project, "- kubernetes.core.k8s_info: {kind: Pod}"), kubeconfig=kubeconfig)
    with socket.create_server(f"\0{name}", family=socket.AF_UNIX) as listener:
        listener.settimeout(120)
        run = start_engine(project.folder).start(job)
        with listener.accept()[0] as connection:
            request = connection.recv(2**16)
            connection.sendall(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n")
    assert request.startswith(b"GET /apis ") and b"Bearer the-token" in request
    assert run.result().exit_code == 2


def test_a_filter_with_constant_arguments_is_called_each_time(start_engine, project, tmp_path, core):
    file = tmp_path / "made"
    tasks = """
        - {name: look, debug: {msg: "{{ 'FILE' is exists }}!"}}
        - file: {path: FILE, state: touch}
    """
    job = job_with(project, tasks.replace("FILE", str(file)))
    engine = start_engine(project.folder, core=core)
    assert [engine.run_job(job).results["look"]["msg"] for _ in range(2)] == ["False!", "True!"]


def test_a_killed_server_loses_no_run_and_is_restarted(start_engine, project, tmp_path):
    gate, entered = tmp_path / "gate", tmp_path / "entered"
    job = job_with(project, f"- shell: touch {entered}; until [ -e {gate} ]; do sleep .1; done")
    engine = start_engine(project.folder)
    running = engine.start(job)
    eventually(entered.exists)
    (server,) = fork_servers()
    server.kill()
    gate.touch()
    assert running.result().exit_code == 0

    ending = engine.run_job(job).ending
    assert (ending.exit_code, ending.fallbacks) == (0, [])
    assert [new.pid != server.pid for new in fork_servers()] == [True]


def test_a_supervisor_cleans_up_after_each_of_its_runs_and_may_die_between_them(start_engine, project):
    job = job_with(project, "- {name: leave, shell: setsid nohup sleep 600 >/dev/null 2>&1 &}")
    engine = start_engine(project.folder)

    def supervisors_after_a_run():
        ending = engine.run_job(job).ending
        assert (ending.exit_code, ending.fallbacks) == (0, [])
        (server,) = fork_servers()
        assert not [each for each in server.children() if each.children()]
        return server.children()

    (used_twice, *_) = eventually(lambda: (before := supervisors_after_a_run()) == supervisors_after_a_run() and before)
    used_twice.kill()
    used_twice.wait()
    assert used_twice not in supervisors_after_a_run()
    (server,) = fork_servers()
    waiting = server.children()
    server.kill()
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in waiting))


def test_runs_fall_back_to_stock_ansible_if_the_server_cannot_start(start_engine, project, monkeypatch):
    project.write(
        "site/sitecustomize.py",
        "import os, sys\nif 'rolecall.engine.warm.server' in sys.orig_argv:\n    os._exit(print('no way', flush=True) or 1)",
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(project.folder / "site"), os.environ.get("PYTHONPATH", "")]))
    ending = start_engine(project.folder).run_job(job_with(project, "- debug: {}")).ending
    assert ending.exit_code == 0
    assert [(entry.reason, entry.detail) for entry in ending.fallbacks] == [
        ("server", "the fork server does not start: no way")
    ]


def test_runs_fall_back_to_stock_ansible_on_an_untested_version(start_engine, project):
    ending = (
        start_engine(project.folder, core=ansible_core.Core("2.99.0")).run_job(job_with(project, "- debug: {}")).ending
    )
    assert ending.exit_code == 0 and not fork_servers()
    assert [entry.reason for entry in ending.fallbacks] == ["version"] and "2.99.0" in ending.fallbacks[0].detail


@pytest.mark.parametrize("warm", [True, False], ids=["warm", "stock"])
def test_a_cancel_leaves_no_process_or_file(start_engine, project, tmp_path, warm, core, new_processes):
    marker = f"600.{uuid.uuid4().int % 10**9}"
    job = job_with(
        project,
        f"""
        - tempfile: {{}}
        - {{command: sleep {marker}, async: 900, poll: 0}}
        - shell: setsid nohup sleep {marker} >/dev/null 2>&1 &
        - command: sleep {marker}
        """,
    )

    def sleeping():
        return sum(p.info["cmdline"] == ["sleep", marker] for p in psutil.process_iter(["cmdline"]))

    running = start_engine(project.folder, warm, core).start(job)
    eventually(lambda: sleeping() == 3)
    running.cancel()
    eventually(lambda: not list(tmp_path.glob("tmp/*/run-*")))
    assert sleeping() == 0
    eventually(lambda: new_processes() == fork_servers())
    assert not list(tmp_path.glob("tmp/**/ansible.*"))


def test_a_task_can_run_another_playbook(start_engine, project, core):
    project.write(
        "inner.yml", "- {hosts: localhost, gather_facts: false, tasks: [{copy: {content: x, dest: '{{ to }}'}}]}"
    )
    written = project.folder / "written"
    command = f"{{{{ ansible_playbook_python }}}} -m ansible playbook {project.folder}/inner.yml -e to={written}"
    run = start_engine(project.folder, core=core).run_job(job_with(project, f"- command: '{command}'"))
    assert run.ending.exit_code == 0 and not run.ending.fallbacks, run.output
    assert written.read_text() == "x"


@pytest.mark.parametrize("warm", [True, False])
def test_a_killed_supervisor_leaves_no_process(start_engine, project, tmp_path, warm):
    marker = f"600.{uuid.uuid4().int % 10**9}"
    job = job_with(project, f"- shell: setsid sleep {marker} >/dev/null 2>&1 & sleep {marker}")
    running = start_engine(project.folder, warm).start(job)
    eventually(lambda: sum(p.info["cmdline"] == ["sleep", marker] for p in psutil.process_iter(["cmdline"])) == 2)
    (pid_file,) = tmp_path.glob("tmp/*/run-*/pid")
    supervisor = psutil.Process(int(pid_file.read_text()))
    descendants = supervisor.children(recursive=True)
    supervisor.kill()
    assert running.result().exit_code == 137
    eventually(lambda: not [each for each in descendants if each.is_running() and each.status() != "zombie"])
