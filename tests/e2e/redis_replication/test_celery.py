"""A Celery worker knows nothing of failovers, and exits on an error such as READONLY or UNBLOCKED.

This test stops a node of the sandbox, so nothing else can use it meanwhile.
"""

import contextlib
import json
import subprocess
import sys

import pytest

from tests.support.cluster import ROLECALL, ROOT
from tests.support.redis_replication import Replicated
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

APP = "tests.support.celery_app"


@contextlib.contextmanager
def running(store, *arguments, **options):
    """Runs Python in the cluster's network, with the connection Secret as envFrom would give it."""
    environment = (
        store.namespace.cluster.environment | store.material(f"{store.name}-connection") | {"C_FORCE_ROOT": "1"}
    )
    command = [ROLECALL, "sandbox", "exec", "--", sys.executable, "-m", *arguments]
    with subprocess.Popen(command, env=environment, cwd=ROOT, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_one_worker_runs_every_task_through_a_restart_an_upgrade_and_a_lost_primary(restricted, cluster, tmp_path):
    store, log = Replicated(restricted, "queue").create(version="7.4.7"), tmp_path / "worker.log"

    def works_on():
        done = log.read_text().count("succeeded")
        eventually(lambda: log.read_text().count("succeeded") > done + 20, timeout=90)

    with (
        running(store, "celery", "-A", APP, "worker", "--pool=solo", "-l", "INFO", "-f", log) as worker,
        running(store, APP, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sender,
    ):
        sender.stdout.readline()
        eventually(log.exists)
        works_on()
        restricted.rolecall("restart", store.resource)
        works_on()
        store.edit(version="8.8.0")
        store.settle()
        works_on()
        lost = store.primary()
        cluster.rolecall("sandbox", "node", "stop", node := store.pods()[lost]["host"])
        eventually(lambda: store.primary() not in (None, lost))
        works_on()
        cluster.rolecall("sandbox", "node", "start", node)
        store.settle()
        outcome = json.loads(sender.communicate("", timeout=200)[0])
        assert worker.poll() is None
    print(
        f"FIGURES Celery: {outcome['sent']} tasks, {outcome['refused']} refused, {len(outcome['missing'])} without a result"
    )
    assert store.status()["version"] == "8.8.0" and not outcome["missing"]
    assert "Unrecoverable" not in log.read_text()
