"""A client that writes to a store all the time, and at each settled stage reads back what was acknowledged.

As a program, it is the `witness` of the stores' drills. It runs inside the cluster's network.
"""

import base64
import functools
import json
import subprocess
import sys

from tests.support import etcd_traffic_client, mysql_client, plain_redis_client, redis_traffic_client
from tests.support.cluster import condition
from tests.support.waiting import eventually


def kubectl(namespace, *arguments):
    return json.loads(subprocess.check_output(["kubectl", "-n", namespace, *arguments, "-o", "json"]))


class WorkloadChecker:
    """A subclass for each store adds _client, _lost_after_restore and _check_topology."""

    def __init__(self, resource):
        self._name, self._namespace = resource["metadata"]["name"], resource["metadata"]["namespace"]
        self._host = f"{self._name}.{self._namespace}.svc.cluster.local"
        self._writer = None
        self._expected_keys, self._keys_in_backup = [], []

    def check(self, stage, resource):
        """Reports on the writes since the last call. The reply has `problem` if one is lost or the members disagree."""
        outcome = self._writer.finish() if self._writer else {"acknowledged": 0, "lost": [], "longest_pause": 0}
        new_keys, reader = self._writer.keys if self._writer else [], self._client(self._host)
        if stage == "restore":
            lost = self._lost_after_restore(reader, outcome["lost"], new_keys)
        else:
            lost = outcome["lost"] + reader.missing(self._expected_keys)
            if stage == "backup":
                self._keys_in_backup = self._expected_keys
            self._expected_keys = sorted({*self._expected_keys, *new_keys} - {*lost})
        reply = {"acknowledged": len(new_keys), "lost": len(lost), "longestPause": round(outcome["longest_pause"], 2)}
        self._writer = self._client(self._host)
        self._writer.start()
        assert self._writer.writing.wait(60), f"no write was acknowledged: {self._writer.errors}"
        try:
            eventually(lambda: self._check_topology(reader, self._ready_resource(resource["kind"])) or True, interval=1)
        except AssertionError as error:
            return reply | {"problem": f"the servers differ from the status: {error}", "topologyMismatch": True}
        return reply | ({"problem": f"{len(lost)} acknowledged writes are lost, from {lost[0]}"} if lost else {})

    def _ready_resource(self, kind):
        resource = kubectl(self._namespace, "get", kind, self._name)
        assert condition(resource, "Ready")["status"] == "True", condition(resource, "Ready")
        return resource


class EtcdChecker(WorkloadChecker):
    class Client(etcd_traffic_client.Writer):
        INTERVAL = 0.05
        _context = functools.cache(etcd_traffic_client.Writer._context)

    def _client(self, host):
        return self.Client(host, 2379, None)

    def _lost_after_restore(self, reader, lost, new_keys):
        """The store is restored in place, so the writes since the backup must be gone. That proves that it was restored."""
        lost = set(lost)
        assert new_keys[0] in lost, "a write from after the backup is still there"
        self._expected_keys = sorted({*self._keys_in_backup, *new_keys} - {*lost})
        first_kept = next((n for n, key in enumerate(new_keys) if key not in lost), len(new_keys))
        return reader.missing(self._keys_in_backup) + [key for key in new_keys[first_kept:] if key in lost]

    def _check_topology(self, reader, resource):
        in_status = {member["name"]: member["id"] for member in resource["status"]["members"]}
        try:
            listed = reader.call("cluster/member/list")
            voters = {each["name"]: f"{int(each['ID']):x}" for each in listed["members"] if not each.get("isLearner")}
            assert voters == in_status and len(listed["members"]) == resource["spec"]["size"], (listed, in_status)
            revision = reader.call("kv/range", key="AA==")["header"]["revision"]
            hashkv = ["etcdctl", "endpoint", "hashkv", "--cluster", f"--rev={revision}", "-w", "json"]
            answers = json.loads(
                subprocess.check_output(["kubectl", "-n", self._namespace, "exec", min(in_status), "--", *hashkv])
            )
        except (*reader.FAILURES, subprocess.CalledProcessError) as error:
            reader._disconnect()
            raise AssertionError(repr(error)) from None
        hashes = {answer["HashKV"]["hash"] for answer in answers}
        assert len(hashes) == 1, f"the members have {len(hashes)} hashes at revision {revision}"


class RedisChecker(WorkloadChecker):
    class Client(redis_traffic_client.Writer):
        INTERVAL = 0.05

        def views(self):
            self._disconnect()
            client = self._connected()
            return [
                client.get_redis_connection(node).execute_command("CLUSTER", "NODES") for node in client.get_nodes()
            ]

    def _client(self, host):
        secret = kubectl(self._namespace, "get", "secret", f"{host.partition('.')[0]}-auth")
        return self.Client(host, 6379, base64.b64decode(secret["data"]["password"]).decode())

    def _lost_after_restore(self, reader, lost, new_keys):
        """Redis is restored into a second cluster, `copy`. The original must lose nothing."""
        lost += reader.missing(self._expected_keys)
        self._expected_keys += new_keys
        return lost + self._client(f"copy.{self._namespace}.svc.cluster.local").missing(self._keys_in_backup)

    def _check_topology(self, reader, resource):
        in_status, shards = {}, resource["status"]["shards"]
        for shard in shards:
            (master,) = (node["id"] for node in shard["nodes"] if node["role"] == "master")
            in_status |= {node["id"]: (master, []) for node in shard["nodes"]} | {
                master: ("-", shard["slots"].split(","))
            }
        spec, counts = resource["spec"], [shard["slotCount"] for shard in shards]
        assert sum(counts) == 16384 and max(counts) - min(counts) <= 1, counts
        assert len(in_status) == spec["shards"] * (1 + spec["replicasPerShard"]), in_status
        try:
            views = reader.views()
        except reader.FAILURES as error:
            reader._disconnect()
            raise AssertionError(repr(error)) from None
        for view in views:  # an open slot would show as one more range
            seen = {line[0]: (line[3], line[8:]) for line in map(str.split, view.decode().splitlines())}
            assert seen == in_status, (seen, in_status)


class ReplicatedChecker(WorkloadChecker):
    class Client(plain_redis_client.Writer):
        INTERVAL = 0.05

    _client = RedisChecker._client
    _lost_after_restore = EtcdChecker._lost_after_restore

    def _check_topology(self, reader, resource):
        try:
            info = reader._connected().info("replication")
        except reader.FAILURES as error:
            raise AssertionError(repr(error)) from None
        online = {each["ip"] for each in info.values() if isinstance(each, dict) and each["state"] == "online"}
        replicas = [each["pod"] for each in resource["status"]["pods"] if each["role"] == "replica"]
        assert info["role"] == "master" and len(replicas) == resource["spec"]["instances"] - 1, info
        assert online == {kubectl(self._namespace, "get", "pod", pod)["status"]["podIP"] for pod in replicas}, info


class MysqlChecker(WorkloadChecker):
    """Its client transfers money. A total that has changed counts as a lost write."""

    class Client(mysql_client.Bank):
        INTERVAL = 0.05

    _lost_after_restore = EtcdChecker._lost_after_restore

    def _client(self, host):
        secret = kubectl(self._namespace, "get", "secret", f"{self._name}-auth")
        return self.Client(host, 3306, base64.b64decode(secret["data"]["password"]).decode(), timeout=3)

    def _check_topology(self, reader, resource):
        try:
            cursor = reader._cursor()
            cursor.execute("SHOW REPLICAS")
            connected = {row[4] for row in cursor.fetchall()}
            waits = "@@rpl_semi_sync_source_enabled * @@rpl_semi_sync_source_wait_for_replica_count"
            cursor.execute(f"SELECT @@hostname, @@read_only, {waits}")
            found = cursor.fetchone()
        except reader.FAILURES as error:
            raise AssertionError(repr(error)) from None
        status, instances = resource["status"], resource["spec"]["instances"]
        replicas = {each["id"] for each in status["pods"] if each["role"] == "replica"}
        assert found == (status["primary"], 0, instances // 2), found
        assert replicas <= connected and len(replicas) == instances - 1, (connected, replicas)


def checker_for(resource):
    checkers = {
        "EtcdCluster": EtcdChecker,
        "RedisCluster": RedisChecker,
        "Redis": ReplicatedChecker,
        "MySQLCluster": MysqlChecker,
    }
    return checkers[resource["kind"]](resource)


if __name__ == "__main__":
    checker = None
    for request in map(json.loads, sys.stdin):
        checker = checker or checker_for(request["resource"])
        print(json.dumps(checker.check(request["stage"], request["resource"])), flush=True)
