"""A role's checks are repeated between its runs, and a new answer starts a run."""

import contextlib
import http.server
import json
import threading
import uuid

import psutil
import pytest

from tests.support.cluster import condition
from tests.support.project import config_map, probe
from tests.support.waiting import eventually

ASKING = """
    - ansible.builtin.uri: &ask
        url: "{{ url }}"
        headers: {Authorization: "{{ lookup('ansible.builtin.env', 'SHOP_TOKEN') }}"}
        timeout: 300
      register: answer
      no_log: true
    - rolecall.ops.report:
        status: {note: "{{ answer.json.leader }}"}
        checks:
          - name: leader
            module: ansible.builtin.uri
            args: *ask
            returned: "{{ answer }}"
            compare: "{{ compare | default(['json.leader']) }}"
            check_mode: false
            every: 200ms
            timeout: "{{ patience | default('5m') }}"
"""


class Shop(http.server.ThreadingHTTPServer):
    """Answers with its leader and a count of its requests. While it is frozen, the next request waits."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.leader, self.requests, self.token = "a", 0, None
        self.freezes_next, self.frozen, self.thawed = False, threading.Event(), threading.Event()

    def await_calls(self):
        enough = self.requests + 3
        eventually(lambda: self.requests >= enough)


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        shop = self.server
        shop.requests, shop.token = shop.requests + 1, self.headers["Authorization"]
        if shop.freezes_next:
            shop.freezes_next = False
            shop.frozen.set()
            shop.thawed.wait()
            return
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"leader": shop.leader, "requests": shop.requests}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def open_shop():
    with contextlib.ExitStack() as stack:

        def start():
            shop = stack.enter_context(Shop())
            threading.Thread(target=shop.serve_forever, args=[0.05]).start()
            stack.callback(shop.shutdown)
            stack.callback(shop.thawed.set)
            return shop

        yield start


def await_note(namespace, name, note):
    eventually(lambda: namespace.get(f"probe/{name}")["status"].get("note") == note)


def is_silent(shop, clock):
    """Whether `shop` gets no request while the checks of `clock` are repeated."""
    clock.await_calls()
    before = shop.requests
    clock.await_calls()
    return shop.requests == before


def test_a_check_runs_the_role_when_its_answer_changes_and_delays_no_other(namespace, operate, open_shop):
    token, shops = uuid.uuid4().hex, {name: open_shop() for name in ("one", "hangs", "late")}
    options = {"environment": {"SHOP_TOKEN": token}}
    operator = operate(ASKING, "--ansible-verbosity=3", "--ansible-log-events=everything", options=options)
    namespace.apply(probe(url=shops["one"].url), probe("hangs", url=shops["hangs"].url))
    for name in ("one", "hangs"):
        await_note(namespace, name, "a")
    shops["hangs"].freezes_next = True
    assert shops["hangs"].frozen.wait(60)

    shops["one"].await_calls()
    assert operator.started("one") == ["its arrival"] and shops["one"].token == token
    shops["one"].leader = "b"
    await_note(namespace, "one", "b")
    assert operator.started("one")[1:] == ["a new json.leader in the check leader"]

    namespace.apply(probe("late", url=shops["late"].url, patience="1s"))
    await_note(namespace, "late", "a")
    shops["late"].freezes_next = True
    eventually(lambda: "a failure of the check leader" in operator.started("late"))

    processes = psutil.Process(operator.process.pid).children(recursive=True)
    eventually(lambda: operator.is_idle("late"))
    files = [file for file in operator.temporary.rglob("*") if file.is_file() and "checks-" in str(file)]
    assert files and not [file for file in files if token.encode() in file.read_bytes()]
    assert token not in operator.log + namespace.kubectl("get", "probes,events,runlogs", "-o", "json").stdout

    namespace.kubectl("annotate", "probe/one", "rolecall.dev/paused=true")
    namespace.wait_for("probe/one", "Paused")
    assert is_silent(shops["one"], clock=shops["late"])
    operator.kill()
    eventually(lambda: not [each for each in processes if each.is_running() and each.status() != "zombie"])


def test_a_value_that_is_never_the_same_is_named_and_hides_no_other_change(namespace, operate, open_shop):
    shop = open_shop()
    operator = operate(ASKING, options={"environment": {"SHOP_TOKEN": "none"}})
    namespace.apply(probe(url=shop.url, compare=["json"]))
    (event,) = eventually(lambda: [each for each in namespace.events("probe/one") if each["reason"] == "CheckUnsteady"])
    assert "leader has found a new json.requests after each" in event["message"]
    eventually(lambda: len(operator.finished("one")) == 5)
    shop.await_calls()
    shop.leader = "b"
    await_note(namespace, "one", "b")
    assert operator.started("one")[5:] == ["a new json.leader in the check leader"]


def test_a_module_s_error_is_shown_without_its_arguments(namespace, operate, project):
    module = """
        from ansible.module_utils.basic import AnsibleModule

        def check_answers(arguments, environment):
            raise OSError(f"cannot connect to db://app:{arguments['password']}@db")
    """
    project.write("roles/probe/library/db_info.py", module)
    tasks = """
        - rolecall.ops.report:
            checks: [{module: db_info, args: {password: "{{ 'terces-yrev' | reverse }}"}, returned: {up: true}, every: 100ms}]
    """
    operator = operate(tasks)
    namespace.apply(probe())
    eventually(lambda: "cannot connect to db://app:********@db" in operator.log)
    assert "very-secret" not in operator.log + json.dumps(namespace.events("probe/one"))


@pytest.mark.parametrize("profile", ["native", "sdk"])
def test_a_role_s_own_module_is_called_in_check_mode_with_the_task_s_environment(namespace, operate, project, profile):
    data = project.write("data", "a")
    project.write("roles/probe/module_utils/reading.py", "def read(path):\n    return open(path).read()")
    module = """
        import os
        from ansible.module_utils.basic import AnsibleModule
        from ansible.module_utils.reading import read

        module = AnsibleModule({"name": {}}, supports_check_mode=True)
        path = os.path.join(os.environ["FOLDER"], module.params["name"])
        with open(path + ".modes", "a") as modes:
            print(module.check_mode, file=modes)
        module.exit_json(text=read(path), size=len(read(path)))
    """
    project.write("roles/probe/library/text_info.py", module)
    tasks = """
        - environment: {FOLDER: "{{ folder }}"}
          block:
            - {text_info: {name: data}, register: found}
            - rolecall.ops.report:
                status: {note: "{{ found.text }}"}
                checks: [{module: text_info, args: {name: data}, returned: "{{ found }}", every: 200ms}]
    """
    operator = operate(tasks, profile=profile)
    namespace.apply(probe(folder=str(project.folder)))
    await_note(namespace, "one", "a")
    modes = project.folder / "data.modes"
    eventually(lambda: modes.read_text().split()[:4] == ["False", "True", "True", "True"])
    data.write_text("bb")
    await_note(namespace, "one", "bb")
    assert "in the check text_info" in operator.started("one")[-1]


def test_a_check_reads_the_api_and_cannot_write_or_leave_its_namespace(namespace, operate):
    tasks = """
        - rolecall.ops.report:
            checks: [{module: "kubernetes.core.{{ module }}", args: "{{ call }}", returned: {changed: false, api_found: true},
                      compare: ["{{ field }}"], check_mode: false, every: 100ms}]
    """
    operator = operate(tasks, "-v", confined=True)
    reading = {"module": "k8s_info", "field": "api_found"}
    namespace.apply(
        probe(
            "reads",
            **reading,
            call={"kind": "Probe", "api_version": "test.rolecall.dev/v1", "namespace": namespace.name},
        ),
        probe("strays", **reading, call={"kind": "Secret", "namespace": "kube-system"}),
        probe(
            "writes", module="k8s", field="changed", call={"namespace": namespace.name, "definition": config_map("new")}
        ),
    )
    eventually(lambda: "A check may only read" in operator.log and "is confined to the namespace" in operator.log)
    assert not namespace.get("configmap/new") and operator.started("reads") == ["its arrival"]


def test_the_longer_period_applies_only_while_there_is_a_check(namespace, operate):
    tasks = """
        - rolecall.ops.report:
            checks: [{module: ping, returned: {ping: pong}}]
          when: has_check
    """
    operator = operate(tasks, reconcilePeriod="1s", reconcilePeriodWithChecks="1h")
    namespace.apply(probe(has_check=True))
    namespace.wait_for("probe/one")
    namespace.apply(probe("two", has_check=False))
    eventually(lambda: len(operator.finished("two")) > 2)
    assert operator.started("one") == ["its arrival"]


def test_a_check_that_cannot_work_fails_the_run_and_names_the_fix(namespace, operate):
    good = {"module": "ping", "args": {"data": "hunter2-hunter2"}, "returned": {"ping": "pong"}}
    mistakes = {
        "there is no Python module pnig": [good | {"module": "pnig"}],
        "shell needs a playbook": [good | {"module": "ansible.builtin.shell"}],
        "copy needs a playbook": [good | {"module": "copy"}],
        "is from a loop": [good | {"returned": {"results": [{"ansible_loop_var": "item"}]}}],
        "set check_mode: false": [good | {"module": "uri"}],
        "names pong, but returned has only: ping": [good | {"compare": ["pong"]}],
        "has nothing to compare": [good | {"returned": {"changed": False}}],
        "was skipped": [good | {"returned": {"skipped": True}}],
        "args of ping must be a mapping": [good | {"args": "data=hunter2-hunter2"}],
        "every of ping must be a time of 100ms or more": [good | {"every": "0s"}],
        "missing required arguments: returned": [{"module": "ping"}],
        "two are named ping": [good, good],
        "10 checks at most": [good | {"name": str(number)} for number in range(11)],
    }
    tasks = """
        - rolecall.ops.report: {checks: "{{ item }}"}
          loop: "{{ mistakes }}"
    """
    operate(tasks)
    namespace.apply(probe(mistakes=list(mistakes.values())))
    message = condition(namespace.wait_for("probe/one", status="False", reason="TaskFailed"), "Ready")["message"]
    assert not [expected for expected in mistakes if expected not in message] and "hunter2" not in message
