"""`rolecall sandbox exec` runs a local command inside the cluster's network."""

import functools
import os
import pty
import shlex
import signal
import subprocess
import sys

import pytest

from tests.support.waiting import eventually


def test_it_keeps_input_folder_environment_and_status(sandbox, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("from the host\n")
    monkeypatch.setitem(sandbox.env, "GREETING", "hello")
    script = 'cat - file; echo "$GREETING $(id -u)"; kubectl get pod web -o name; exit 7'
    result = sandbox.run("exec", "--", "sh", "-c", script, input="typed\n", cwd=tmp_path, status=7)
    assert result.stdout.splitlines() == ["typed", "from the host", f"hello {os.getuid()}", "pod/web"]


def test_it_keeps_the_terminal(sandbox):
    ours, theirs = pty.openpty()
    subprocess.run(sandbox.command("exec", "--", "test", "-t", "0"), env=sandbox.env, stdin=theirs, check=True)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT, signal.SIGPIPE])
def test_the_command_keeps_the_pid_and_receives_signals(sandbox, sent):
    restore = functools.partial(signal.signal, sent, signal.SIG_DFL)  # a shell's background job ignores SIGINT
    with sandbox.start("exec", "--", "sh", "-c", "echo $$; exec sleep 60", preexec_fn=restore) as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(sent)
        assert process.wait() == -sent


def test_a_command_that_cannot_run_gives_the_shells_exit_code(sandbox, tmp_path):
    assert "no-such-command: command not found" in sandbox.run("exec", "--", "no-such-command", status=127).stderr
    assert "Permission denied" in sandbox.run("exec", "--", tmp_path, status=126).stderr


def test_it_reaches_pods_services_node_ports_and_names(sandbox):
    service = sandbox.get("service", "web")["spec"]
    other_node = sandbox.get("node", "node-3")["status"]["addresses"][0]["address"]
    for address in (
        sandbox.get("pod", "web")["status"]["podIP"],
        service["clusterIP"],
        f"{other_node}:{service['ports'][0]['nodePort']}",
        "web.default.svc.cluster.local",
        "web",
    ):
        eventually(lambda address=address: sandbox.fetch(f"http://{address}").strip() == "web")


def test_there_is_no_route_out(sandbox):
    routes = [line.split() for line in sandbox.inside("cat /proc/net/route").splitlines()[1:]]
    assert {route[0] for route in routes} == {"services", "node1", "node2", "node3"}
    assert all(route[1].endswith("0A") for route in routes), "all within 10.0.0.0/8"


def test_the_command_line_works_inside(sandbox):
    rolecall = f"{shlex.quote(sys.executable)} -m rolecall sandbox"
    assert sandbox.inside(f"{rolecall} exec -- echo nested") == "nested"
    assert "node-3" in sandbox.inside(f"{rolecall} status")
    assert "Run it outside" in sandbox.run("exec", "--", "sh", "-c", f"{rolecall} down", status=1).stderr
