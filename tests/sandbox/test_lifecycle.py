"""Starting and stopping a sandbox, also after a crash, leaves the host unchanged."""

import shutil
import signal
from pathlib import Path

import psutil

from tests.sandbox.driver import host_settings, pod, pvc, still_running
from tests.support.waiting import eventually


def test_it_leaves_the_host_as_it_was_even_after_a_crash(new_sandbox):
    sandbox = new_sandbox()
    own_config = sandbox.home / ".kube/config"
    own_config.parent.mkdir()
    own_config.write_text("{ whatever reads this fails")
    before = host_settings()

    sandbox.run("up", "--nodes", "1")
    sandbox.apply(pvc("disk"), pod("busy", volume="disk"))
    sandbox.wait_ready("busy")
    assert sandbox.inside("kubectl get pods -o name") == "pod/busy"
    assert host_settings() == before
    # The host's values may already be those that a kubelet wants, so also check that it could not write them.
    kubelet = next(process for process in sandbox.processes() if process.name() == "kubelet")
    mounts = [line.split() for line in Path(f"/proc/{kubelet.pid}/mountinfo").read_text().splitlines()]
    read_only = {mount[4]: mount[5].startswith("ro") for mount in mounts}
    assert all(read_only[path] for path in ("/proc/sys/kernel", "/proc/sys/vm", "/sys", "/sys/fs/cgroup"))

    daemon = psutil.Process(int(sandbox.inside("setsid env -i sleep 600 >/dev/null 2>&1 & echo $!")))
    processes = [*sandbox.processes(), daemon]
    sandbox.supervisor().kill()
    assert "No sandbox is running" in sandbox.run("status", status=1).stderr
    sandbox.run("down")

    assert still_running(processes) == []
    assert not sandbox.folder.exists()
    assert host_settings() == before
    assert [path for path in sandbox.home.rglob("*") if path.is_file()] == [own_config]
    assert own_config.read_text() == "{ whatever reads this fails"


def test_two_sandboxes_run_side_by_side_and_one_recovers_from_an_interrupted_start(new_sandbox):
    first, second = new_sandbox("first"), new_sandbox("second")
    with first.start("up", "--nodes", "1") as interrupted:
        eventually((first.folder / "kubeconfig").exists, timeout=1500, interval=0.05)
        interrupted.kill()
    first.supervisor().kill()
    starts = [sandbox.start("up", "--nodes", "1") for sandbox in (first, first, second)]
    assert [start.wait() for start in starts] == [0, 0, 0]
    first.kubectl("create", "configmap", "only-here")
    assert "NotFound" in second.kubectl("get", "configmap", "only-here", status=1).stderr

    # A node whose init dies is a stopped node.
    next(process for process in first.processes() if process.name() == "catatonit").kill()
    eventually(lambda: "stopped" in first.run("status").stdout)
    first.run("node", "start", "node-1")

    (first.folder / "notes").write_text("mine")
    with first.start("exec", "--", "sh", "-c", "echo; exec sleep 600") as command:
        command.stdout.readline()
        processes = first.processes()
        first.run("down")
        assert still_running(processes) == []
        assert command.wait() == -signal.SIGKILL
    assert [path.name for path in first.folder.iterdir()] == ["notes"]
    assert second.inside("kubectl get nodes -o name") == "node/node-1"

    # Without its folder, `sandbox down` could not find the sandbox, so it stops by itself.
    processes = second.processes()
    shutil.rmtree(second.folder, ignore_errors=True)
    eventually(lambda: not still_running(processes))


def test_it_refuses_a_folder_with_files_that_it_would_replace(new_sandbox):
    sandbox = new_sandbox()
    sandbox.folder.mkdir()
    (sandbox.folder / "kubeconfig").write_text("precious")
    assert "Set ROLECALL_SANDBOX to a new or empty folder" in sandbox.run("up", status=1).stderr
    sandbox.run("down")
    assert (sandbox.folder / "kubeconfig").read_text() == "precious"


def test_commands_say_when_nothing_is_running(new_sandbox):
    sandbox = new_sandbox()
    for command in (["exec", "--", "true"], ["env"], ["load", "file"], ["node", "cut", "node-1"]):
        assert "Start one with: rolecall sandbox up" in sandbox.run(*command, status=1).stderr
