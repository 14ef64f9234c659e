"""The faults of test_mix.py, for a store, a node or the operator. Each returns a line for the log."""

import signal
import time

from tests.support.cluster import ROOT
from tests.support.processes import signal_server
from tests.support.waiting import eventually

EDITS = {  # each switches a field between two values, such as a size of 3 and 5
    "EtcdCluster": {
        "resize": lambda spec: {"size": 8 - spec["size"]},
        "roll": lambda spec: {"config": None if spec.get("config") else {"snapshot-count": "5000"}},
    },
    "RedisCluster": {
        "reshard": lambda spec: {"shards": 7 - spec["shards"]},
        "replicas": lambda spec: {"replicasPerShard": 3 - spec["replicasPerShard"]},
        "roll": lambda spec: {"config": None if spec.get("config") else {"io-threads": "2"}},
    },
    "MySQLCluster": {
        "resize": lambda spec: {"instances": 8 - spec["instances"]},
        "roll": lambda spec: {
            "resources": {"requests": {"cpu": "11m" if spec["resources"]["requests"]["cpu"] == "10m" else "10m"}}
        },
    },
}


class OperatorReplicas:
    """Two operator processes: a leader and a standby."""

    def __init__(self, start, namespace):
        flags = ("--leader-elect", f"--leader-election-namespace={namespace.name}")
        self._start = lambda ready: start(*flags, inside=True, ready=ready)
        self._both = [self._start("Watching"), self._start("Standing by")]

    def fail_over(self):
        leader = eventually(lambda: next((each for each in self._both if "Leading" in each.log), None))
        leader.kill()
        self._both = [*(each for each in self._both if each is not leader), self._start("Standing by")]
        return "kill the leading operator"


def edit(store, rng):
    edits = EDITS[store.KIND]
    patch = edits[rng.choice(sorted(edits))](store.namespace.get(store.resource)["spec"])
    store.edit(**patch)
    return f"edit {patch}"


def kill_server(store, rng, pod_name=None):
    pod = _choose_pod(store, rng, pod_name)
    return f"kill the server in {pod['name']}" + _signal(pod, signal.SIGKILL)


def force_delete_pod(store, rng, pod_name=None):
    pod = _choose_pod(store, rng, pod_name)
    store.namespace.kubectl("delete", "pod", pod["name"], "--force", "--grace-period=0", "--ignore-not-found")
    return f"delete {pod['name']} by force"


def pause_server(store, rng, pod_name=None, seconds=None):
    pod, seconds = _choose_pod(store, rng, pod_name), seconds or rng.randint(3, 25)
    remark = _signal(pod, signal.SIGSTOP)
    time.sleep(seconds)
    _signal(pod, signal.SIGCONT)
    return f"pause {pod['name']} for {seconds} s{remark}"


def wipe_volume(store, rng, pod_name=None):
    pod = _choose_pod(store, rng, pod_name)
    _signal(pod, signal.SIGSTOP)  # so that it cannot recreate files during the wipe
    wiped = store.namespace.cluster.rolecall(
        "sandbox", "volume", "wipe", f"data-{pod['name']}", "-n", store.namespace.name, check=False, cwd=ROOT
    )
    _signal(pod, signal.SIGKILL)
    return f"wipe the volume of {pod['name']}" + (", whose PVC had just been deleted" if wiped.returncode else "")


def change_leader(store, rng):
    """Moves the leadership, as an admin would. The server may refuse while an edit is in progress."""
    if store.KIND == "EtcdCluster":
        new_leader = rng.choice(store.followers())
        done = store.etcdctl("move-leader", store.ids()[new_leader], pods=[store.leader()], check=False).returncode == 0
    elif store.KIND == "MySQLCluster":
        new_leader = rng.choice(store.replicas() or [store.primary()])
        done = store.namespace.rolecall("failover", store.resource, "--to", new_leader, check=False).returncode == 0
    else:
        new_leader = rng.choice([pod for pod, node in store.nodes().items() if node["role"] == "replica"])
        done = store.cli(new_leader, "cluster", "failover", check=False) == "OK"
    return f"hand over to {new_leader}" + ("" if done else ", which was refused")


def stop_node(cluster, rng, **options):
    return _node_fault(cluster, rng, "stop", "start", **options)


def cut_node(cluster, rng, **options):
    return _node_fault(cluster, rng, "cut", "reconnect", **options)


def _node_fault(cluster, rng, begin, end, node=None, seconds=None):
    """The durations are both shorter and longer than Kubernetes' node timeout and the stores' grace period."""
    node, seconds = node or f"node-{rng.randint(1, 3)}", seconds or rng.choice([8, 25, 60])
    cluster.rolecall("sandbox", "node", begin, node)
    time.sleep(seconds)
    cluster.rolecall("sandbox", "node", end, node)
    return f"{begin} {node} for {seconds} s"


def _choose_pod(store, rng, name):
    pods = [pod for _, pod in sorted(store.children("pods").items()) if pod["status"]["phase"] == "Running"]
    return (store.namespace.get(f"pod/{name}") if name else rng.choice(pods))["metadata"]


def _signal(pod, number):
    return "" if signal_server(pod["uid"], number) else ", which was not running"
