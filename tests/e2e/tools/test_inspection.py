"""`status`, `logs` and `catalog`, tested on a kind that they have no special code for."""

import contextlib
import json
import os
import pty
import subprocess

import yaml

from tests.support.cluster import ROLECALL, run
from tests.support.project import applying, config_map, probe
from tests.support.waiting import eventually

PASSWORD = "hunter2-correct-horse"
ROLE = (
    applying(config_map("{{ cr.metadata.name }}", size="{{ size | string }}"), name="Write the size")
    + """\
- name: Read the password
  set_fact: {password: "{{ lookup('kubernetes.core.k8s', kind='Secret', namespace=ns, resource_name='login').data.word | b64decode }}"}
- name: Log in with {{ password }}
  fail: {msg: "the server refuses {{ password }} \\e[31m[bold]"}
  when: size == 13
- name: Wait for the gate
  wait_for: {path: "{{ gate }}", sleep: 1}
  when: gate is defined
- rolecall.ops.report:
    status:
      backup: {lastGoodTime: "2020-01-01T00:00:00Z"}
      shards: [{name: shard-0, nodes: [{pod: first, role: master}, {pod: second, role: replica}]}]
"""
)


def start(namespace, operate, *flags, **watch):
    namespace.kubectl("create", "secret", "generic", "login", f"--from-literal=word={PASSWORD}")
    operator = operate(ROLE, *flags, **watch)
    namespace.apply(probe(size=1))
    namespace.wait_for("probe/one")
    return operator


@contextlib.contextmanager
def following(namespace, file, *arguments):
    with file.open("w") as out:
        process = subprocess.Popen(
            [ROLECALL, *arguments, "-n", namespace.name], env=namespace.cluster.environment, stdout=out, stderr=out
        )
    try:
        yield file.read_text
    finally:
        process.terminate()
        process.wait()


def test_status_and_logs_show_the_failing_line_with_only_a_viewers_rbac(namespace, operate, tmp_path):
    operator = start(namespace, operate)
    shown = " ".join(namespace.rolecall("status", "probes", "one").stdout.split())
    assert "/one: Ready" in shown and "shard-0 first master second replica" in shown and "d ago)" in shown
    (log,) = namespace.list("runlogs")
    for word in ("a", "b"):  # each triggers a run that changes nothing
        runs = len(operator.finished("one"))
        namespace.kubectl("label", "--overwrite", "secret/login", f"touched={word}")
        eventually(lambda runs=runs: len(operator.finished("one")) > runs)
    assert namespace.list("runlogs") == [log]

    namespace.patch("probe/one", {"spec": {"size": 13}})
    eventually(lambda: operator.finished("one").count("failed") >= 3)
    viewer = f"--kubeconfig={namespace.kubeconfig_of('viewer', tmp_path)}"
    assert all(
        "forbidden" in namespace.rolecall(each, "probe/one", viewer, check=False).stderr for each in ("status", "logs")
    )
    namespace.kubectl("create", "role", "viewer", "--verb=get,list", "--resource=probes,runlogs")
    namespace.kubectl("create", "rolebinding", "viewer", "--role=viewer", f"--serviceaccount={namespace.name}:viewer")
    status, logs = (
        namespace.rolecall("status", "probe/one", viewer, check=False),
        namespace.rolecall("logs", "probe/one", viewer),
    )
    assert status.returncode == 3 and "/one: Failing" in status.stdout
    for text in (status.stdout, logs.stdout):
        assert (
            "roles/probe/tasks/main.yml:4" in text
            and "refuses ********" in text
            and "[bold]" in text
            and "\x1b" not in text
        )
    assert PASSWORD not in json.dumps(namespace.list("runlogs"))
    first, edit, again = namespace.ask("logs", "probe/one", viewer)["runs"]
    assert (first["trigger"], first["wrote"]) == ("its arrival", ["created ConfigMap one"])
    assert (edit["trigger"], edit["wrote"]) == ("an edit", ["changed ConfigMap one: data.size"])
    assert [task["result"] for task in edit["tasks"]] == ["changed", "ok", "failed"] and edit["tasks"][0]["seconds"] > 0
    assert again["times"] >= 2

    namespace.patch("probe/one", {"spec": {"size": 2}})
    namespace.wait_for("probe/one")
    found = yaml.safe_load(namespace.rolecall("status", "probe/one", "-o", "yaml").stdout)
    assert (found["lastFailure"]["task"], found["lastFailure"]["place"]) == (
        "Log in with ********",
        "roles/probe/tasks/main.yml:4",
    )
    namespace.kubectl("delete", "probe/one")
    eventually(lambda: not namespace.list("runlogs"))


def test_a_run_that_hangs_is_shown_and_followed(namespace, operate, tmp_path):
    start(namespace, operate)
    with (
        following(namespace, tmp_path / "logs", "logs", "-f", "probe/one") as logs,
        following(namespace, tmp_path / "status", "status", "-w", "probe/one") as status,
    ):
        eventually(lambda: "trigger: its arrival" in logs() and "Ready" in status())
        namespace.patch("probe/one", {"spec": {"gate": str(tmp_path / "gate")}})
        eventually(lambda: all("Wait for the gate  roles/probe/tasks/main.yml:7" in each() for each in (logs, status)))
        assert "/one: Pending" in status()
        (tmp_path / "gate").touch()
        eventually(lambda: logs().count("ready after") == 2 and "/one: Ready" in status().rpartition("Pending")[2])
    assert logs().count("Write the size") == 2


def test_catalog_and_status_list_states_and_operators(namespace, operate):
    operator = start(namespace, operate, "--leader-election-id=probes")
    namespace.apply(probe("broken", size=13), probe("resting", size=1))
    namespace.kubectl("annotate", "probe/resting", "rolecall.dev/paused=true")
    namespace.wait_for("probe/broken", status="False")

    def entry():
        return next(each for each in namespace.ask("catalog")["kinds"] if each["kind"] == "Probe")

    assert entry()["resources"] == {"Ready": 1, "Failing": 1, "Paused": 1}
    assert [each["name"] for each in entry()["operators"]] == ["probes"]
    assert "scale, backup, restore, upgrade, TLS" in namespace.rolecall("catalog").stdout
    assert [item["state"] for item in namespace.ask("status")["items"]] == ["Failing", "Ready", "Paused"]

    operator.process.terminate()
    operator.process.wait()
    namespace.patch("probe/one", {"spec": {"size": 2}})
    assert "probe/one Pending (no operator)" in " ".join(namespace.rolecall("status", "probe").stdout.split())


def test_the_kubectl_plugin_with_completion_colour_and_errors(namespace, probe_crd):
    app = {"apiVersion": "rolecall.dev/v1alpha1", "kind": "App", "metadata": {"name": "web"}, "spec": {"image": "none"}}
    namespace.apply(app)
    options = {"env": namespace.cluster.environment | {"TERM": "xterm", "NO_COLOR": ""}, "check": False}
    kubectl = namespace.cluster.folder / "bin/kubectl"
    result = run([kubectl, "rolecall", "-n", namespace.name, "status", "app/web"], **options)
    assert result.returncode == 3 and "Pending" in result.stdout
    assert "kubectl rolecall logs" in run([kubectl, "rolecall", "logs", "--help"], **options).stdout
    assert run([kubectl, "__complete", "rolecall", "cat"], **options).stdout.split()[0] == "catalog"
    assert (
        run([kubectl, "__complete", "rolecall", "logs", "-n", namespace.name, "ap"], **options).stdout.split()[0]
        == "app/web"
    )

    terminal, program_side = pty.openpty()
    subprocess.run([ROLECALL, "status", "-n", namespace.name], stdout=program_side, env=options["env"], check=True)
    os.close(program_side)
    assert "\x1b[33mPending" in os.read(terminal, 2**16).decode()
    os.close(terminal)

    for words, message in (("app/nothing", "/nothing does not exist"), ("redisclustr/x", "Did you mean rediscluster")):
        result = namespace.rolecall("status", words, check=False)
        assert result.returncode == 1 and message in result.stderr


def test_a_log_that_someone_edits_or_deletes_still_gets_the_next_run(namespace, operate):
    def generations():
        return [run["generation"] for log in namespace.list("runlogs") for run in log["runs"]]

    start(namespace, operate)
    eventually(lambda: generations() == [1])
    namespace.kubectl("label", "runlogs", "--all", "seen=yes")
    namespace.patch("probe/one", {"spec": {"size": 2}})
    eventually(lambda: generations() == [1, 2])
    assert namespace.list("runlogs", "seen=yes")
    namespace.kubectl("delete", "runlogs", "--all")
    namespace.patch("probe/one", {"spec": {"size": 3}})
    eventually(lambda: generations() == [3])
