"""Several operators, as processes, so that a test can kill or freeze one."""

import signal
import time

import psutil
import pytest

from tests.support.project import probe
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

TASKS = """
    - shell: echo $$ > {{ gate }}.pid; while [ ! -e {{ gate }} ]; do sleep 0.1; done
      when: gate is defined
    - rolecall.ops.report: {status: {by: "{{ lookup('env', 'REPLICA') }}"}}
    - kubernetes.core.k8s:
        definition: {apiVersion: test.rolecall.dev/v1, kind: Probe, metadata: {name: "{{ child }}", namespace: "{{ ns }}"}}
      when: child is defined
"""


@pytest.fixture
def replica(namespace, operate):
    def start(name, *flags, ready="Watching"):
        election = ["--leader-elect", f"--leader-election-namespace={namespace.name}"]
        return operate(TASKS, *election, *flags, options={"environment": {"REPLICA": name}, "ready": ready})

    return start


def blocked_run(namespace, gate):
    namespace.apply(probe(gate=str(gate)))
    file = gate.with_suffix(".pid")
    return psutil.Process(int(eventually(lambda: file.exists() and file.read_text())))


def test_a_standby_does_nothing_until_the_leader_dies(namespace, replica):
    first, second = replica("first"), replica("second", ready="Standing by")
    namespace.apply(probe())
    assert namespace.wait_for("probe/one")["status"]["by"] == "first" and not second.started("one")
    first.kill()
    killed = time.monotonic()
    namespace.apply(probe(again=True))
    eventually(lambda: second.started("one"), interval=0.05)
    print(f"FIGURES the standby began its first run {time.monotonic() - killed:.1f} s after the leader was killed")
    assert namespace.wait_for("probe/one")["status"]["by"] == "second"


def test_sigterm_lets_a_run_finish_under_the_lease_and_then_hands_it_over(namespace, replica, tmp_path):
    short = ("--leader-elect-lease-duration=4s", "--leader-elect-renew-deadline=3s")
    first, second = replica("first", *short), replica("second", *short, ready="Standing by")
    blocked_run(namespace, tmp_path / "gate")
    first.process.terminate()
    renewals = set()
    eventually(lambda: renewals.add(namespace.get("lease/rolecall")["spec"]["renewTime"]) or len(renewals) > 3)
    assert "Leading" not in second.log
    (tmp_path / "gate").touch()
    assert first.process.wait(60) == 0 and first.finished("one") == ["ready"]
    assert not namespace.get("lease/rolecall")["spec"]["holderIdentity"] or "Leading" in second.log
    eventually(lambda: second.finished("one"))


@pytest.mark.parametrize("how", ["taken", "frozen"])
def test_a_leader_that_loses_its_lease_kills_its_runs_and_stands_by(namespace, replica, tmp_path, how):
    short = ("--leader-elect-lease-duration=4s", "--leader-elect-renew-deadline=3s")
    first = replica("first", *short)
    task = blocked_run(namespace, tmp_path / "gate")
    if how == "taken":
        namespace.patch("lease/rolecall", {"spec": {"holderIdentity": "another", "leaseDurationSeconds": 600}})
    else:
        first.process.send_signal(signal.SIGSTOP)
        replica("second", *short)
        first.process.send_signal(signal.SIGCONT)
    eventually(lambda: not task.is_running() and "Standing by" in first.log)
    assert first.finished("one") == []


def test_two_operators_share_resources_by_label_each_under_its_own_lease(namespace, replica):
    shards = {
        name: replica(name, f"--selector={selector}", f"--leader-election-id={name}")
        for name, selector in {"a": "shard=a", "rest": "shard!=a"}.items()
    }
    labelled = probe("labelled", child="child")
    labelled["metadata"]["labels"] = {"shard": "a"}
    namespace.apply(labelled, probe("plain"))
    by = {name: namespace.wait_for(f"probe/{name}")["status"]["by"] for name in ("labelled", "child", "plain")}
    assert by == {"labelled": "a", "child": "a", "plain": "rest"}
    assert not shards["a"].started("plain") and not shards["rest"].started("labelled")
    namespace.kubectl("label", "--overwrite", "probe/plain", "shard=a")
    eventually(lambda: namespace.get("probe/plain")["status"]["by"] == "a")
