"""What the random mix does to a store, to the nodes and to the operator. Each returns a line for the log."""

import signal
import time

from tests.support.cluster import ROOT
from tests.support.processes import signal_server
from tests.support.waiting import eventually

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


class Replicas:
    """A leader and a standby."""

    def __init__(self, start, namespace):
        flags = ("--leader-elect", f"--leader-election-namespace={namespace.name}")
        self._start = lambda ready: start(*flags, inside=True, ready=ready)
        self._both = [self._start("Watching"), self._start("Standing by")]

    def fail_over(self):
        leader = eventually(lambda: next((each for each in self._both if "Leading" in each.log), None))
        leader.kill()
        self._both = [*(each for each in self._both if each is not leader), self._start("Standing by")]
        return "kill the leading operator"


def edit(store, chance):
    edits = EDITS[store.KIND]
    patch = edits[chance.choice(sorted(edits))](store.namespace.get(store.resource)["spec"])
    store.edit(**patch)
    return f"edit {patch}"


def kill_server(store, chance, victim=None):
    pod = _victim(store, chance, victim)
    return f"kill the server in {pod['name']}" + _signal(pod, signal.SIGKILL)


def force_delete_pod(store, chance, victim=None):
    pod = _victim(store, chance, victim)
    store.namespace.kubectl("delete", "pod", pod["name"], "--force", "--grace-period=0", "--ignore-not-found")
    return f"delete {pod['name']} by force"


def pause_server(store, chance, victim=None, seconds=None):
    pod, seconds = _victim(store, chance, victim), seconds or chance.randint(3, 25)
    missed = _signal(pod, signal.SIGSTOP)
    time.sleep(seconds)
    _signal(pod, signal.SIGCONT)
    return f"pause {pod['name']} for {seconds} s{missed}"


def wipe_volume(store, chance, victim=None):
    pod = _victim(store, chance, victim)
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


def stop_node(cluster, chance, **aim):
    return _node_fault(cluster, chance, "stop", "start", **aim)


def cut_node(cluster, chance, **aim):
    return _node_fault(cluster, chance, "cut", "reconnect", **aim)


def _node_fault(cluster, chance, begin, end, node=None, seconds=None):
    """Either side of the time that Kubernetes takes to notice, and of the stores' grace time."""
    node, seconds = node or f"node-{chance.randint(1, 3)}", seconds or chance.choice([8, 25, 60])
    cluster.rolecall("sandbox", "node", begin, node)
    time.sleep(seconds)
    cluster.rolecall("sandbox", "node", end, node)
    return f"{begin} {node} for {seconds} s"


def _victim(store, chance, name):
    pods = [pod for _, pod in sorted(store.children("pods").items()) if pod["status"]["phase"] == "Running"]
    return (store.namespace.get(f"pod/{name}") if name else chance.choice(pods))["metadata"]


def _signal(pod, number):
    return "" if signal_server(pod["uid"], number) else ", which was not running"
