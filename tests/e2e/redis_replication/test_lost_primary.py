"""What happens to a Redis when pods crash, return empty, or all restart. Each docstring names the report of a peer."""

import signal
import subprocess
import sys

import pytest

from tests.support.cluster import ROLECALL
from tests.support.processes import damage, frozen, servers_of, signal_server
from tests.support.redis_replication import IN_FLIGHT, Replicated
from tests.support.store import DATA
from tests.support.waiting import eventually

# Logs in, sends one write when it is told to, and prints each answer.
PATIENT_CLIENT = r"""
import socket
host, password = input().split()
connection = socket.create_connection((host, 6379), timeout=120)
connection.sendall(f"AUTH {password}\r\n".encode())
print(connection.recv(99).decode().strip(), flush=True)
input()
connection.sendall(b"SET late 1\r\n")
try:
    print(connection.recv(99).decode().strip() or "closed")
except ConnectionResetError:
    print("closed")
"""
LATER = {"later": "written last"}


@pytest.fixture(scope="module")
def store(restricted):
    return Replicated(restricted, "queue").create(instances=3)


def kill(store, pod):
    signal_server(store.namespace.get(f"pod/{pod}")["metadata"]["uid"], signal.SIGKILL)


def assert_has_later(store):
    eventually(lambda: store.ask(read=list(LATER))["values"] == list(LATER.values()))
    store.cli(store.primary(), "del", *LATER)


def test_a_primary_that_returns_empty_wipes_no_replica(store, operator):
    """dragonflydb/dragonfly-operator 191. It keeps its address, so the replicas dial it at once."""
    old = store.primary()
    with operator.away():
        store.namespace.kubectl("exec", old, "-c", "server", "--", "rm", "-r", "/data/appendonlydir")
        kill(store, old)
        eventually(lambda: store.cli(old, "acl", "log", check=False).count("sync") > 0)
        assert [store.cli(pod, "info", "keyspace").count(f"keys={len(DATA)}") for pod in store.replicas()] == [1, 1]
        assert store.info(old)["role"] == "slave"
    eventually(lambda: store.primary() not in (None, old))
    store.settle()
    store.assert_whole()


def test_all_pods_restart_without_the_operator_and_the_same_primary_serves(store, operator):
    """spotahome/redis-operator 600, and OT-CONTAINER-KIT/redis-operator 1777."""
    primary = store.primary()
    eventually(lambda: store.namespace.get("configmap/queue-redis-config")["data"]["primary"] == primary)
    with operator.away():
        store.ask(write=LATER)
        store.delete_pods(*store.pods())
        eventually(lambda: store.ask(write={"without": "operator"}), timeout=90)
        assert [pod for pod in store.pods() if store.info(pod)["role"] == "master"] == [primary]
    store.settle()
    assert store.primary() == primary and store.ask(read=["without"])["values"] == ["operator"]
    store.assert_whole()
    assert_has_later(store)


@pytest.mark.slow
def test_a_crashed_primary_is_replaced(store, writing):
    with writing(store, planned=False) as traffic:
        kill(store, store.primary())
        store.wait_for(status="False")
        store.settle()
    assert len(traffic.outcome.lost) <= IN_FLIGHT and traffic.outcome.longest_pause < 15
    store.assert_whole()


@pytest.mark.slow
def test_a_frozen_primary_is_replaced_and_acknowledges_no_later_write_when_it_wakes_up(store, writing):
    old, before = store.primary(), store.uids("pods")
    command = [ROLECALL, "sandbox", "exec", "--", sys.executable, "-c", PATIENT_CLIENT]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(command, env=store.namespace.cluster.environment, **pipes) as patient,
        writing(store, planned=False, timeout=2) as traffic,
    ):
        print(store.ip(old), store.secret("auth", "password"), file=patient.stdin, flush=True)
        assert patient.stdout.readline() == "+OK\n"
        with frozen(store, old):
            # Until then, the server could still pick the write up. It would be one in flight.
            eventually(lambda: servers_of(before[f"Pod/{old}"])[0].status() == "stopped")
            print(file=patient.stdin, flush=True)
            eventually(lambda: store.primary() not in (None, old))
        assert patient.stdout.readline() == "closed\n"
        store.settle()
    assert len(traffic.outcome.lost) <= IN_FLIGHT and traffic.outcome.longest_pause < 15
    assert store.uids("pods") == before


@pytest.mark.slow
def test_a_primary_that_runs_a_long_script_is_not_replaced(store):
    before = store.primary()
    loop = (
        "local t = redis.call('time')[1] while redis.call('time')[1] - t < 16 do end return redis.call('set', 'k', 1)"
    )
    command = 'REDISCLI_AUTH=$(cat /run/rolecall/operator-password) redis-cli --user rolecall-operator eval "$1" 0'
    assert store.namespace.kubectl("exec", before, "--", "sh", "-c", command, "sh", loop).stdout.strip() == "OK"
    store.settle()
    assert store.primary() == before


@pytest.mark.slow
def test_the_replica_with_the_most_data_is_promoted(store, operator):
    old = store.primary()
    behind, ahead = sorted(store.replicas())
    with operator.away():
        store.cli(behind, "config", "set", "masterauth", "wrong")
        store.cli(behind, "client", "kill", "type", "master")
        store.ask(write=LATER)
        assert store.cli(ahead, "get", "later") == LATER["later"]
        store.delete_pods(old, volumes=True, grace=0)
    eventually(lambda: store.primary() == ahead)
    store.delete_pods(behind)
    store.settle()
    assert_has_later(store)


@pytest.mark.slow
def test_replicas_that_were_behind_are_promoted_only_if_a_person_accepts_the_loss(store):
    """freshworks-oss/redis-operator 30: they are not ready between their attempts, so no roll goes on either."""
    old, replicas = store.primary(), store.replicas()
    for pod in replicas:
        store.cli(pod, "config", "set", "masterauth", "wrong")
        store.cli(pod, "client", "kill", "type", "master")
    store.wait_for(status="False", reason="Syncing")
    eventually(lambda: store.status()["readyInstances"] == 1 and not store.replicas())
    before = store.uids("pods")
    store.namespace.kubectl("rollout", "restart", "statefulset/queue-redis")
    eventually(lambda: store.namespace.get("statefulset/queue-redis")["status"]["readyReplicas"] == 1)
    assert store.uids("pods") == before
    store.ask(write=LATER)
    store.delete_pods(old, volumes=True, grace=0)

    message = store.message("Stalled", reason="DataLost")
    assert all(store.info(pod)["role"] == "slave" for pod in store.pods())
    store.namespace.kubectl(*message.split("`kubectl ")[-1].partition("`")[0].split())
    eventually(lambda: store.primary() in replicas)
    store.delete_pods(*(pod for pod in replicas if pod != store.primary()))
    store.cli(store.primary(), "config", "set", "masterauth", store.secret("redis-system", "replication-password"))
    store.settle()
    store.assert_whole()
    assert "DataLossAccepted" in store.reasons() and store.ask(read=["later"])["values"] == [None]


@pytest.mark.slow
def test_a_second_primary_that_a_person_makes_is_demoted(store, writing):
    """OT-CONTAINER-KIT/redis-operator 1314: there is one decider."""
    primary, rogue = store.primary(), store.replicas()[0]
    with writing(store, planned=False) as traffic:
        store.cli(rogue, "replicaof", "no", "one")
        eventually(lambda: "PrimaryDemoted" in store.reasons())
        store.settle()
    assert store.primary() == primary and not traffic.outcome.lost


@pytest.mark.slow
def test_a_replica_takes_no_copy_from_another_store(store, restricted, operator):
    """spotahome/redis-operator 698. The other store asks for no password, and may have got the primary's address."""
    other = Replicated(restricted, "other")
    other.apply(**other.small, instances=1, auth={"enabled": False})
    other.wait_for()
    replica = store.replicas()[0]
    with operator.away():
        store.cli(replica, "replicaof", other.ip("other-redis-0"), "6379")
        eventually(lambda: "rolecall-replication" in other.cli("other-redis-0", "acl", "log"))
        assert "db0" in store.info(replica, "keyspace")
    store.settle()
    other.remove()


@pytest.mark.slow
def test_the_primary_serves_on_when_it_loses_its_replicas_and_the_operator(store, operator, writing):
    primary, (first, second) = store.primary(), store.replicas()
    with operator.away():
        with writing(store):
            kill(store, first)
            eventually(lambda: store.info(first)["master_host"] == "127.0.0.1")
        pauses = store.namespace.kubectl("logs", primary).stdout.count("Ending the pause")
        with writing(store, pause=30) as traffic, frozen(store, second):
            eventually(lambda: store.namespace.kubectl("logs", primary).stdout.count("Ending the pause") > pauses)
        assert traffic.outcome.errors, "it could not know that it had not been replaced, and must have paused"
    store.settle()


@pytest.mark.slow
def test_a_silent_replica_costs_the_primary_no_long_pause(store, writing):
    with writing(store), frozen(store, store.replicas()[0]):
        eventually(lambda: store.info(store.primary())["connected_slaves"] == "1")
        store.wait_for(status="False")
    store.settle()


@pytest.mark.slow
def test_emptied_files_are_not_taken_for_an_empty_store(store, operator):
    with operator.away():
        damage(store, "true", *store.replicas())
        store.cli(store.primary(), "config", "set", "appendonly", "no")
        store.cli(store.primary(), "flushall")
        store.cli(store.primary(), "config", "set", "appendonly", "yes")
        eventually(lambda: store.info(store.primary(), "persistence")["aof_rewrite_in_progress"] == "0")
        old = store.primary()
        kill(store, old)
        eventually(lambda: store.info(old)["role"] == "slave")
    eventually(lambda: store.primary() not in (None, old))
    store.settle()
    store.assert_whole()


@pytest.mark.slow
def test_a_primary_with_tls_at_maxclients_is_busy_and_not_replaced(restricted, operator, writing):
    """With TLS it cannot say so, and only closes the connection. Its replica cannot reconnect either."""
    store = Replicated(restricted, "full").create(tls={"enabled": True})
    primary = store.primary()
    script = """
        export REDISCLI_AUTH=$(cat /run/rolecall/operator-password)
        { printf 'config set maxclients 1\\nclient kill type replica\\n'; sleep 20; echo config set maxclients 10000; } |
            redis-cli --tls --insecure --user rolecall-operator
    """
    with writing(store, tls_ca=store.secret("tls", "ca.crt")):
        store.namespace.kubectl("exec", primary, "--", "sh", "-c", script)
        store.settle()
    assert store.primary() == primary and "closes new connections" in operator.current.log
