"""What the random mix does to a store, to the nodes and to the operator. Each returns a line for the log."""

import contextlib
import signal
import time
from pathlib import Path

import psutil

from tests.support.cluster import ROOT

EDITS = {
    "EtcdCluster": {
        "resize": lambda spec: {"size": 8 - spec["size"]},
        "roll": lambda spec: {"config": None if spec.get("config") else {"snapshot-count": "5000"}},
    },
    "RedisCluster": {
        "reshard": lambda spec: {"shards": 7 - spec["shards"]},
        "replicas": lambda spec: {"replicasPerShard": 3 - spec["replicasPerShard"]},
        "roll": lambda spec: {"config": None if spec.get("config") else {"io-threads": "2"}},
    },
}


def edit(store, chance):
    edits = EDITS[store.KIND]
    patch = edits[chance.choice(sorted(edits))](store.namespace.get(store.resource)["spec"])
    store.edit(**patch)
    return f"edit {patch}"


def kill_server(store, chance):
    pod = _victim(store, chance)
    return f"kill the server in {pod['name']}" + _signal(pod, signal.SIGKILL)


def force_delete_pod(store, chance):
    pod = _victim(store, chance)
    store.namespace.kubectl("delete", "pod", pod["name"], "--force", "--grace-period=0", "--ignore-not-found")
    return f"delete {pod['name']} by force"


def pause_server(store, chance):
    pod, seconds = _victim(store, chance), chance.randint(3, 25)
    missed = _signal(pod, signal.SIGSTOP)
    time.sleep(seconds)
    _signal(pod, signal.SIGCONT)
    return f"pause {pod['name']} for {seconds} s{missed}"


def wipe_volume(store, chance):
    pod = _victim(store, chance)
    _signal(pod, signal.SIGSTOP)  # or it could write some of its files anew
    wiped = store.namespace.cluster.rolecall(
        "sandbox", "volume", "wipe", f"data-{pod['name']}", "-n", store.namespace.name, check=False, cwd=ROOT
    )
    _signal(pod, signal.SIGKILL)
    return f"wipe the volume of {pod['name']}" + (", which had just gone" if wiped.returncode else "")


def change_leader(store, chance):
    """As an admin would. The server may refuse, in the middle of an edit."""
    if store.KIND == "EtcdCluster":
        heir = chance.choice(store.followers())
        done = store.etcdctl("move-leader", store.ids()[heir], pods=[store.leader()], check=False).returncode == 0
    else:
        heir = chance.choice([pod for pod, node in store.nodes().items() if node["role"] == "replica"])
        done = store.cli(heir, "cluster", "failover", check=False) == "OK"
    return f"hand over to {heir}" + ("" if done else ", which was refused")


def stop_node(cluster, chance):
    return _node_fault(cluster, chance, "stop", "start")


def cut_node(cluster, chance):
    return _node_fault(cluster, chance, "cut", "reconnect")


def _node_fault(cluster, chance, begin, end):
    """Either side of the time that Kubernetes takes to notice, and of the stores' grace time."""
    node, seconds = f"node-{chance.randint(1, 3)}", chance.choice([8, 25, 60])
    cluster.rolecall("sandbox", "node", begin, node)
    time.sleep(seconds)
    cluster.rolecall("sandbox", "node", end, node)
    return f"{begin} {node} for {seconds} s"


def _victim(store, chance):
    pods = [pod for _, pod in sorted(store.children("pods").items()) if pod["status"]["phase"] == "Running"]
    return chance.choice(pods)["metadata"]


def _signal(pod, number):
    """From outside, since a container's first process ignores these from within. Its mounts name its pod."""
    missed = ", which was not running"
    for process in psutil.process_iter(["name"]):
        with contextlib.suppress(psutil.Error, OSError):
            is_server = process.info["name"] in ("etcd", "redis-server")
            if is_server and f"/pods/{pod['uid']}/containers/" in Path(f"/proc/{process.pid}/mountinfo").read_text():
                process.send_signal(number)
                missed = ""
    return missed
