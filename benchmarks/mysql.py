"""A MySQLCluster beside MySQL's own programs: the time until it is Ready, its pauses, and the cost of a backup.

A lone mysqld is the official image's entrypoint in one pod. mysqldump and the backup take turns on the same cluster, so
that a change in the machine's load reaches both. Both read a replica over TLS, compress at gzip's fastest level, and
sync a file on the disk that holds the sandbox. The backup's time also has the start of its pod, and reading the file
back to verify it.
"""

import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

from benchmarks import backup, stage
from tests.support.cluster import ROOT, Cluster, Namespace
from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.mysql_dumps import programs
from tests.support.processes import signal_server
from tests.support.traffic import Traffic
from tests.support.waiting import eventually

_ROWS_IN_A_MEBIBYTE, _ROWS_AT_ONCE = 4700, 50_000
_TABLE = "CREATE TABLE test.wide (id INT PRIMARY KEY, k INT, c CHAR(120), pad CHAR(60), made DATETIME)"
_FILL = (
    "INSERT INTO test.wide WITH RECURSIVE r (n) AS (SELECT %s UNION ALL SELECT n + 1 FROM r WHERE n < %s) "
    "SELECT n, CRC32(n) >> 8, LEFT(SHA2(n, 512), 120), LEFT(SHA2(n, 256), 60), NOW() FROM r"
)
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(['bash', '-eo', 'pipefail', '-c', *sys.argv[1:]], check=True);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss // 1024)"
)
_DUMP = 'read -r MYSQL_PWD; export MYSQL_PWD; file=$1; shift; "$@" | gzip -1 > "$file"; sync "$file"'
_FAULTS: dict[str, Callable[[Mysql, str], object]] = {
    "switchover": lambda store, _: store.namespace.rolecall("failover", store.resource),
    "crash": lambda store, pod: signal_server(store.uids("pods")[f"Pod/{pod}"], signal.SIGKILL),
    "cut": lambda store, pod: store.namespace.cluster.rolecall("sandbox", "node", "cut", store.pods()[pod]["host"]),
}


def measure(cluster: Cluster, mebibytes: int, rounds: int) -> dict[str, Any]:
    with (
        stage.new_namespace(cluster) as namespace,
        backup.without_finalizers_afterwards(namespace),
        stage.operator(namespace, project=ROOT, inside=True),
    ):
        _lone_mysqld(namespace)  # the first start also unpacks the image
        starts = [(_lone_mysqld(namespace), _start(namespace, f"new-{number}")) for number in range(rounds)]
        store = Mysql(namespace, "store").create(healing={"keepVolumeSeconds": 0})
        pauses = {name: [_pause(store, fault) for _ in range(rounds)] for name, fault in _FAULTS.items()}
        _fill(store, mebibytes * _ROWS_IN_A_MEBIBYTE)
        store.edit(backup={"podTemplate": {"metadata": {"finalizers": ["rolecall.dev/benchmark"]}}})
        store.wait_for()
        costs = [(_cost(store, _mysqldump, ""), _cost(store, _backup, f"b-{number}")) for number in range(rounds)]
        return {
            "seconds_to_ready": {"lone mysqld": [lone for lone, _ in starts], "cluster": [ours for _, ours in starts]},
            "longest_pause": pauses,
            "mebibytes": mebibytes,
            "mysqldump": backup.summary([theirs for theirs, _ in costs]),
            "backup": backup.summary([ours for _, ours in costs]),
            "seconds_to_restore_one_instance": _start(namespace, "copy", instances=1, restoreFrom={"backup": "b-0"}),
        }


def _lone_mysqld(namespace: Namespace) -> float:
    server = {"name": "server", "image": f"mysql:{VERSION}", "env": [{"name": "MYSQL_ROOT_PASSWORD", "value": "lone"}]}
    server["readinessProbe"] = {"tcpSocket": {"port": 3306}, "periodSeconds": 1}
    namespace.kubectl("wait", "--for=create", "serviceaccount/default")
    start = time.monotonic()
    namespace.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "lone"}, "spec": {"containers": [server]}})
    namespace.kubectl("wait", "--for=condition=Ready", "--timeout=600s", "pod/lone")
    seconds = round(time.monotonic() - start, 1)
    namespace.kubectl("delete", "pod/lone")
    return seconds


def _start(namespace: Namespace, name: str, **spec: Any) -> float:
    store, start = Mysql(namespace, name), time.monotonic()
    store.apply(version=VERSION, **store.small | spec)
    namespace.kubectl("wait", "--for=condition=Ready", "--timeout=590s", store.resource)
    seconds = round(time.monotonic() - start, 1)
    store.remove()
    eventually(lambda: not store.children("pods"))
    return seconds


def _pause(store: Mysql, fault: Callable[[Mysql, str], object]) -> float:
    """Returns the longest time between two commits of a client, while the primary changes."""
    old = store.primary()
    with Traffic(store, timeout=2) as traffic:
        fault(store, old)
        eventually(lambda: store.primary() not in (None, old))
        store.namespace.cluster.rolecall("sandbox", "up")
        store.settle()
        outcome = traffic.finish()
    assert not outcome.lost, outcome
    return round(outcome.longest_pause, 1)


def _fill(store: Mysql, rows: int) -> None:
    store.ask(_TABLE)
    for first in range(1, rows + 1, _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE - 1, rows)
        store.ask(f"SET cte_max_recursion_depth = {_ROWS_AT_ONCE}", (_FILL, first, last), timeout=300)
    eventually(lambda: all(store.sql(pod, "SELECT MAX(id) FROM test.wide") == str(rows) for pod in store.pods()), 900)


def _cost(store: Mysql, action: Callable[[Mysql, str], dict[str, float]], name: str) -> dict[str, float]:
    """Adds the CPU that the servers use meanwhile, since a backup has them format the rows."""
    before = _server_cpu(store)
    return action(store, name) | {"server_cpu": round(_server_cpu(store) - before, 1)}


def _server_cpu(store: Mysql) -> float:
    script = "cat /proc/$(cat /var/run/mysqld/mysqld.pid)/stat"
    stats = [store.namespace.kubectl("exec", pod, "-c", "server", "--", "sh", "-c", script) for pod in store.pods()]
    return sum(int(ticks) for each in stats for ticks in each.stdout.split()[13:15]) / os.sysconf("SC_CLK_TCK")


def _mysqldump(store: Mysql, _: str) -> dict[str, float]:
    command = [programs() / "mysqldump", "--no-defaults", f"--host={store.name}-replicas.{store.namespace.domain}"]
    command += ["--user=root", "--single-transaction", "--routines", "--events", "--databases", "test"]
    password = store.secret("auth", "password") + "\n"
    with tempfile.NamedTemporaryFile() as file:
        start = time.monotonic()
        ended = store.namespace.cluster.inside(
            sys.executable, "-c", _MEASURED, _DUMP, "bash", file.name, *command, input=password
        )
        seconds, size = round(time.monotonic() - start, 1), os.fstat(file.fileno()).st_size
    cpu, memory = ended.stdout.split()[-2:]
    return {"seconds": seconds, "cpu": round(float(cpu), 1), "most_mib": int(memory), "stored_mib": size // 2**20}


def _backup(store: Mysql, name: str) -> dict[str, float]:
    seconds, status = backup.timed(store, name)
    logs = backup.release_pods(store.namespace)
    cpu = sum(map(float, re.findall(r"CPU: ([\d.]+)", logs)))
    return {"seconds": seconds, "cpu": cpu, "most_mib": backup.most_memory(logs), "stored_mib": status["size"] // 2**20}
