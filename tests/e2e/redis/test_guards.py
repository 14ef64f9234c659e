"""The Redis modules, called as a runbook with a wrong condition would call them, refuse to lose keys or slots."""

import pytest
from redis.cluster import RedisCluster

from tests.support.forked_module import result_of
from tests.support.redis_cluster import DATA
from tests.support.redis_traffic_servers import PASSWORD, Server, Servers
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

OBJECTS = "pods,persistentvolumeclaims"


class Modules:
    """Calls modules on a store whose operator is away. `master` and `replica` are the pods of shard 0."""

    def __init__(self, store):
        self.store, self.nodes = store, store.nodes()
        self.master, self.replica = sorted(list(self.nodes)[:2], key=lambda pod: self.nodes[pod]["role"])
        self.other_master = store.masters()[1]
        self.login = {"namespace": store.namespace.name, "username": "rolecall-operator"}
        self.login["password"] = store.secret("redis-system", "operator-password")

    def run(self, module, **options):
        return result_of(f"redis_{module}", self.login | options, self.store.namespace.cluster)

    def on(self, module, pod, **keys):
        address = self.store.namespace.get(f"pod/{pod}")["status"]["podIP"]
        return self.run(
            module, nodes=[{"pod": pod, "ip": address, "id": self.store.cli(pod, "cluster", "myid")} | keys]
        )

    def restart(self, pod, **options):
        return self.run("restart_pod", **{"pod": pod, "uid": self.store.uids("pods")[f"Pod/{pod}"]} | options)

    def hold_down(self, pod):
        """Keeps a pod down until it is deleted, by giving it a missing image. Its data stays intact."""
        self.store.namespace.kubectl("set", "image", f"pod/{pod}", "server=redis:absent")
        eventually(
            lambda: "waiting" in self.store.namespace.get(f"pod/{pod}")["status"]["containerStatuses"][0]["state"]
        )


@pytest.fixture(scope="module")
def store(create):
    return create("cache")


def test_a_healthy_shard_keeps_its_master_and_its_volumes(store, operator):
    with operator.away():
        modules, before = Modules(store), store.uids(OBJECTS)
        assert "serves slots 0-5460" in modules.restart(modules.master, wipe=True)["deferred"]
        assert "serves slots" in modules.restart(modules.master, force=True)["deferred"]
        assert "deferred" in modules.run("delete_volumes", pods=[modules.replica, modules.master])
        assert "live master" in modules.on("failover", modules.replica, mode="takeover")["msg"]
        assert "live master" in modules.on("claim_slots", modules.other_master, slots=[[0, 10]])["msg"]
        assert modules.restart(modules.replica, uid="of-an-earlier-pod", wipe=True)["changed"] is False
        assert modules.restart(modules.replica, wipe=True, _ansible_check_mode=True)["changed"]
        assert store.uids(OBJECTS) == before
        assert not any("deletionTimestamp" in each["metadata"] for each in store.children(OBJECTS).values())
        store.assert_whole()


def test_while_a_replica_is_down_its_master_stays_and_the_budget_holds_other_pods(store, operator):
    with operator.away():
        modules = Modules(store)
        modules.hold_down(modules.replica)
        assert "none of its replicas is in sync" in modules.restart(modules.master)["deferred"]
        eventually(lambda: store.namespace.get("pdb/cache-redis")["status"]["disruptionsAllowed"] == 0)
        assert "disruption budget" in modules.restart(modules.other_master)["deferred"]
        assert modules.restart(modules.replica, wipe=True)["changed"]
    store.settle()
    store.assert_whole()


def test_the_last_copy_of_a_shard_is_not_erased_in_any_way(store, operator):
    with operator.away():
        modules = Modules(store)
        master, replica = modules.master, modules.replica
        modules.hold_down(replica)
        store.delete_pods(master, volumes=True, grace=0)
        eventually(lambda: replace_if_pending(store, master) and store.cli(master, "dbsize", check=False) == "0")
        before = store.uids(OBJECTS)
        assert "only copy" in modules.restart(replica, wipe=True)["deferred"]
        assert "only copy" in modules.run("delete_volumes", pods=[replica])["deferred"]
        for module in ("slots", "claim_slots"):
            assert f"do not answer: {replica}" in modules.on(module, master, slots=[[0, 5460]])["msg"]
        assert store.uids(OBJECTS) == before

        assert modules.restart(replica)["changed"]
        eventually(lambda: store.cli(replica, "dbsize", check=False) not in ("", "0"))
        assert "may be needed" in modules.restart(replica)["deferred"]
        assert "lists an owner" in modules.on("slots", master, slots=[[0, 5460]])["msg"]
        assert "a pod has the data" in modules.on("claim_slots", master, slots=[[0, 5460]])["msg"]
    store.settle()
    store.assert_whole()


def test_an_empty_replica_does_not_take_over_from_a_master_that_is_only_down(store, operator):
    with operator.away():
        modules = Modules(store)
        master, replica = modules.master, modules.replica
        master_id = modules.nodes[master]["id"]
        store.cli(master, "acl", "setuser", "rolecall-replication-0", "-psync", "-sync")
        for command in (("cluster", "reset", "soft"), ("flushall",)):
            store.cli(replica, *command)
        store.cli(replica, "cluster", "meet", store.namespace.get(f"pod/{master}")["status"]["podIP"], 6379)
        store.cli(replica, "config", "set", "cluster-replica-no-failover", "yes")
        eventually(lambda: modules.on("replicate", replica, master_id=master_id)["attached"])
        modules.hold_down(master)
        eventually(lambda: f"do not answer: {master}" in modules.on("failover", replica, mode="takeover")["msg"])
        assert modules.restart(master)["changed"]
    store.settle()
    store.assert_whole()
    store.remove()


def replace_if_pending(store, pod):
    """Kubernetes creates a PVC only for a new pod, so one that came before the old PVC was gone must be deleted."""
    if not store.namespace.get(f"pvc/data-{pod}"):
        store.namespace.kubectl("delete", "pod", pod, "--ignore-not-found")
    return True


def test_on_local_servers_the_only_replica_of_a_dead_master_keeps_its_keys(tmp_path):
    with Servers(
        "redis", "8.8.0", tmp_path, empty=0, replicas=[0], **{"cluster-replica-no-failover": "yes"}
    ) as servers:
        dead, other, _, replica = servers.all
        with servers.client() as client:
            client.mset_nonatomic(DATA)
        eventually(lambda: replica("DBSIZE") == dead("DBSIZE") > 0)

        login = servers.arguments()

        def on(module, server, keys=None, **arguments):
            node = {"pod": server.pod, "ip": server.ip, "id": server.id} | (keys or {})
            return result_of(f"redis_{module}", login | {"nodes": [node]} | arguments)

        assert "master with slots or keys" in on("replicate", other, {"master_id": dead.id}, wait=0.1)["msg"]
        assert "would be removed" in on("acl", other, lines=["user default on nopass"])["msg"]
        foreign = Server(servers.programs / "redis-server", tmp_path / "foreign", "127.0.0.99", servers.port, {})
        try:
            eventually(foreign.identify)
            foreign("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            nodes = [*servers.arguments()["nodes"], {"pod": foreign.pod, "ip": foreign.ip, "id": foreign.id}]
            assert "different clusters" in servers.module("redis_meet", nodes=nodes)["msg"]
        finally:
            foreign.stop()

        dead.stop()
        eventually(lambda: any(line[0] == dead.id and line[4] != "0" for line in replica.lines()))
        assert "only copy of keys in slots 0-5460" in on("replicate", replica, {"master_id": other.id}, wait=0.3)["msg"]
        assert "slots or a replica" in on("forget", other, ids=[dead.id])["msg"]

        replica("CLUSTER", "FAILOVER", "TAKEOVER")

        def values():
            with RedisCluster(other.ip, other.port, password=PASSWORD, protocol=2, decode_responses=True) as client:
                return client.mget_nonatomic(list(DATA))

        eventually(lambda: all(b"cluster_state:ok" in server("CLUSTER", "INFO") for server in servers.all[1:]))
        eventually(lambda: any(line[0] == replica.id and line[8:] for line in other.lines()))
        assert values() == list(DATA.values())


def test_the_rejoin_delay_is_ended_only_for_an_empty_cluster_and_the_timeout_is_set_back(tmp_path):
    def await_state(server, state):
        eventually(lambda: f"cluster_state:{state}".encode() in server("CLUSTER", "INFO"), interval=0.02)

    with Servers("redis", "8.8.0", tmp_path, owners=1, empty=0) as servers:
        (server,) = servers.all
        for has_keys in (False, True):
            if has_keys:
                server("SET", "key", "value")
            server("CLUSTER", "DELSLOTSRANGE", 0, 16383)  # without slots, it counts itself among a minority
            await_state(server, "fail")
            server("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            server("CONFIG", "RESETSTAT")
            assert servers.module("redis_end_rejoin_delay")["changed"] != has_keys
            assert (b"config|set" in server("INFO", "commandstats")) != has_keys
            assert has_keys or b"cluster_state:ok" in server("CLUSTER", "INFO")
            assert server("CONFIG", "GET", "cluster-node-timeout")[1] == b"5000"
            await_state(server, "ok")
