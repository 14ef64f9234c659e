"""Triggers, pause, finalizers, deadlines, and what ending the operator leaves."""

import json
import socket
import urllib.request
import uuid

import psutil

from rolecall.cli import common
from tests.support.cluster import condition
from tests.support.project import probe
from tests.support.waiting import eventually

ECHO = "- rolecall.ops.report: {status: {seen: '{{ value }}'}}"


def sleeper():
    """Tasks that hang in processes which have left the run's session, and a way to count those."""
    marker = f"600.{uuid.uuid4().int % 10**9}"
    tasks = f"""
        - name: Detach
          ansible.builtin.shell: setsid nohup sleep {marker} >/dev/null 2>&1 &
          when: hang
        - name: Hang
          ansible.builtin.command: sleep {marker}
          when: hang
    """
    return tasks, lambda: sum(p.info["cmdline"] == ["sleep", marker] for p in psutil.process_iter(["cmdline"]))


def test_pause_holds_edits_back(namespace, operate):
    operate(ECHO)
    namespace.apply(probe(value=1))
    namespace.wait_for("probe/one")
    namespace.kubectl("annotate", "probe/one", "rolecall.dev/paused=true")
    assert condition(namespace.wait_for("probe/one", "Paused"), "Ready")["status"] == "True"

    namespace.apply(probe(value=2))
    resource = namespace.wait_for("probe/one", status="Unknown", reason="Paused")
    assert (resource["status"]["seen"], resource["status"]["observedGeneration"]) == (1, 1)

    namespace.kubectl("annotate", "probe/one", "rolecall.dev/paused-")
    resource = namespace.wait_for("probe/one")
    assert resource["status"]["seen"] == 2 and not condition(resource, "Paused")


def test_edits_during_a_run_merge_into_one_more(namespace, operate, tmp_path):
    gate, entered = tmp_path / "gate", tmp_path / "entered"
    operator = operate(f"- ansible.builtin.shell: touch {entered}; until [ -e {gate} ]; do sleep .1; done\n{ECHO}")
    namespace.apply(probe(value=1))
    eventually(entered.exists)
    for value in (2, 3, 4):
        namespace.apply(probe(value=value))
    namespace.kubectl("label", "probe/one", "colour=blue")
    gate.touch()
    assert namespace.wait_for("probe/one")["status"]["seen"] == 4
    operator.run_once_more("probe/one")
    assert operator.started("one") == ["its arrival", "an edit", "the annotation rolecall.dev/reconcile"]


def test_a_selector_picks_resources_as_their_labels_change(namespace, operate):
    operator = operate(ECHO, selector={"matchLabels": {"team": "blue"}})
    namespace.apply(probe("other", value=1), probe(value=1))
    namespace.kubectl("label", "probe/one", "team=blue")
    namespace.wait_for("probe/one")
    assert operator.started("other") == []


def test_a_finalizer_holds_deletion_until_its_run_succeeds(namespace, operate, tmp_path):
    allowed, cleaned = tmp_path / "allowed", tmp_path / "cleaned"
    tasks = f"""
        - name: Clean up
          ansible.builtin.command: mv {allowed} {cleaned}
          when: state == 'absent'
    """
    operate(
        tasks, vars={"state": "present"}, finalizer={"name": "test.rolecall.dev/clean", "vars": {"state": "absent"}}
    )
    namespace.apply(probe())
    assert namespace.wait_for("probe/one")["metadata"]["finalizers"] == ["test.rolecall.dev/clean"]

    namespace.kubectl("delete", "probe/one", "--wait=false")
    assert "Clean up" in condition(namespace.wait_for("probe/one", status="False"), "Ready")["message"]
    allowed.touch()
    eventually(lambda: namespace.get("probe/one") is None)
    assert cleaned.exists()


def test_a_finalizer_can_be_skipped_under_cascade_orphan_even_if_the_operator_was_down(namespace, operate, tmp_path):
    tasks = f"- {{ansible.builtin.command: 'mkdir {tmp_path}/cleaned-{{{{ cr.metadata.name }}}}', when: leaving is defined}}"
    finalizer = {"name": "test.rolecall.dev/clean", "vars": {"leaving": True}, "unlessOrphaned": True}
    operator, cascades = operate(tasks, finalizer=finalizer), ("orphan", "background", "foreground")
    namespace.apply(*map(probe, cascades))
    for cascade in cascades:
        namespace.wait_for(f"probe/{cascade}")
    operator.stop()
    for cascade in cascades:
        namespace.kubectl("delete", f"probe/{cascade}", f"--cascade={cascade}", "--wait=false")
    eventually(lambda: all(each["metadata"]["finalizers"] == [finalizer["name"]] for each in namespace.list("probes")))
    operate(tasks, finalizer=finalizer)
    eventually(lambda: not namespace.list("probes,secrets"))
    assert {path.name for path in tmp_path.glob("cleaned-*")} == {"cleaned-background", "cleaned-foreground"}


def test_such_a_finalizer_comes_after_its_marker_and_goes_with_it(namespace, operate):
    finalizer = {
        "name": "test.rolecall.dev/clean",
        "vars": {"a": 1},
        "unlessOrphaned": True,
        "onlyIf": {"spec.value": 1},
    }
    namespace.kubectl("create", "quota", "full", "--hard=secrets=0")
    eventually(lambda: namespace.get("quota/full")["status"].get("used"))
    operate(ECHO, finalizer=finalizer)
    namespace.apply(probe(value=1))
    resource = namespace.wait_for("probe/one", status="False")
    assert "exceeded quota" in condition(resource, "Ready")["message"]
    assert resource["status"]["seen"] == 1 and "finalizers" not in resource["metadata"]
    namespace.kubectl("delete", "quota/full")
    assert namespace.wait_for("probe/one")["metadata"]["finalizers"] and namespace.list("secrets")
    namespace.apply(probe(value=2))
    assert "finalizers" not in namespace.wait_for("probe/one")["metadata"] and not namespace.list("secrets")


def test_the_deadline_kills_the_whole_process_tree(namespace, operate):
    tasks, sleeping = sleeper()
    operator = operate(tasks, runDeadline="12s")
    namespace.apply(probe(hang=True))
    eventually(lambda: sleeping() == 2)
    namespace.kubectl("annotate", "probe/one", "rolecall.dev/paused=true")  # so that no retry starts new ones
    eventually(lambda: operator.finished("one"))
    message = condition(namespace.wait_for("probe/one", "Stalled", reason="DeadlineExceeded"), "Ready")["message"]
    assert "deadline of 12s in task 'Hang' (roles/probe/tasks/main.yml:4)" in message
    assert sleeping() == 0
    assert not list(operator.temporary.glob("*/run-*"))


def test_hanging_resources_delay_no_other_and_end_with_their_resource_or_the_operator(namespace, operate):
    tasks, sleeping = sleeper()
    operator = operate(tasks)
    count = common.default_workers()
    namespace.apply(*(probe(f"broken-{number}", hang=True) for number in range(count)))
    eventually(lambda: sleeping() == 2 * count)
    namespace.apply(probe(hang=False))
    namespace.wait_for("probe/one")
    assert sleeping() == 2 * count

    namespace.kubectl("delete", "probe/broken-0")
    eventually(lambda: sleeping() == 2 * count - 2)

    descendants = psutil.Process(operator.process.pid).children(recursive=True)
    operator.kill()
    eventually(lambda: not [p for p in descendants if p.is_running() and p.status() != psutil.STATUS_ZOMBIE])
    assert sleeping() == 0
    (left,) = operator.temporary.iterdir()
    operate("[]")
    assert not left.exists()


def test_sigterm_lets_the_run_finish_and_leaves_no_file(namespace, operate, tmp_path):
    gate, entered = tmp_path / "gate", tmp_path / "entered"
    operator = operate(f"- ansible.builtin.shell: touch {entered}; until [ -e {gate} ]; do sleep .1; done")
    namespace.apply(probe())
    eventually(entered.exists)
    operator.process.terminate()
    eventually(lambda: "Waiting up to" in operator.log)
    gate.touch()
    assert operator.process.wait(60) == 0
    assert condition(namespace.get("probe/one"), "Ready")["status"] == "True"
    assert not list(operator.temporary.iterdir())


def test_metrics_and_probes_are_served(namespace, operate):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        metrics, health = (f"127.0.0.1:{server.getsockname()[1]}" for server in (one, two))
    operator = operate(ECHO, f"--metrics-bind-address={metrics}", f"--health-probe-bind-address={health}")
    namespace.apply(probe(value=1))
    eventually(lambda: operator.finished("one"))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert (
        'rolecall_runs_total{kind="Probe",result="ready"} 1.0'
        in direct.open(f"http://{metrics}/metrics").read().decode()
    )
    assert [direct.open(f"http://{health}/{name}").status for name in ("healthz", "readyz")] == [200, 200]


def test_converge_ends_with_the_verdict(namespace, project):
    project.tasks("""
        - ansible.builtin.assert: {that: not broken, fail_msg: it is broken}
        - rolecall.ops.report:
            ready: "{{ cr.status.count | default(0) > 0 }}"
            status: {count: 1}
            requeue_after: 10ms
    """)

    def converge(*flags, **spec):
        file = project.write("resource.yaml", json.dumps(probe(**spec)))
        arguments = ("converge", "-f", file, "-n", namespace.name, "-o", "json", *flags)
        result = namespace.cluster.rolecall(*arguments, cwd=project.folder, check=False)
        summary = json.loads(result.stdout)["resources"][0]
        return result.returncode, summary["runs"], summary["changed"], summary["reason"]

    assert converge(broken=False) == (0, 2, 1, "Reconciled")
    assert converge(broken=False) == (0, 1, 0, "Reconciled")
    assert converge(broken=True) == (1, 3, 1, "TaskFailed")
    assert converge("--delete") == (0, 0, 1, "Deleted")
    assert namespace.get("probe/one") is None


def test_uninstall_refuses_while_resources_exist(namespace, project):
    crd = project.folder / "deploy/crds/probe.yaml"
    # Another name too, or kubectl's cache would go on taking `probe` for this kind once it has gone.
    text = crd.read_text().replace("probe", "spare").replace("Probe", "Spare")
    crd.write_text(text.replace("test.rolecall.dev", f"{namespace.name}.rolecall.dev"))
    kind = f"spares.{namespace.name}.rolecall.dev"
    namespace.cluster.rolecall("install", cwd=project.folder)
    namespace.apply(probe() | {"apiVersion": f"{namespace.name}.rolecall.dev/v1", "kind": "Spare"})
    refusal = namespace.cluster.rolecall("uninstall", cwd=project.folder, check=False)
    assert refusal.returncode == 1 and "--force" in refusal.stderr and namespace.get(f"{kind}/one")

    namespace.kubectl("delete", f"{kind}/one")
    namespace.cluster.rolecall("uninstall", cwd=project.folder)
    eventually(lambda: namespace.get(f"crd/{kind}") is None)
