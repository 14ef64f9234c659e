"""A client that writes to a store all the time, and at each settled stage reads back what was acknowledged.

As a program, it is the `witness` of the stores' drills. It runs inside the cluster's network.
"""

import base64
import functools
import json
import subprocess
import sys

from tests.support import etcd_traffic_client, redis_traffic_client
from tests.support.cluster import condition
from tests.support.waiting import eventually


def kubectl(namespace, *arguments):
    return json.loads(subprocess.check_output(["kubectl", "-n", namespace, *arguments, "-o", "json"]))


class Witness:
    """A store's own class has _client and _check_topology."""

    def __init__(self, resource):
        self._name, self._namespace = resource["metadata"]["name"], resource["metadata"]["namespace"]
        self._host = f"{self._name}.{self._namespace}.svc.cluster.local"
        self._writer = None
        self._kept, self._backed_up = [], []

    def testify(self, stage, resource):
        """About the time since it was last asked. `problem` is there if a write is lost or the members disagree."""
        outcome = self._writer.finish() if self._writer else {"acknowledged": 0, "lost": [], "longest_pause": 0}
        fresh, reader = self._writer.keys if self._writer else [], self._client(self._host)
        if stage == "restore":
            lost = self._restored(reader, outcome["lost"], fresh)
        else:
            lost = outcome["lost"] + reader.missing(self._kept)
            if stage == "backup":
                self._backed_up = self._kept
            self._kept = sorted({*self._kept, *fresh} - {*lost})
        said = {"acknowledged": len(fresh), "lost": len(lost), "longestPause": round(outcome["longest_pause"], 2)}
        self._writer = self._client(self._host)
        self._writer.start()
        assert self._writer.writing.wait(60), f"no write was acknowledged: {self._writer.errors}"
        try:
            eventually(lambda: self._check_topology(reader, self._when_ready(resource["kind"])) or True, interval=1)
        except AssertionError as error:
            return said | {"problem": f"the servers differ from the status: {error}", "unsound": True}
        return said | ({"problem": f"{len(lost)} acknowledged writes are lost, from {lost[0]}"} if lost else {})

    def _when_ready(self, kind):
        resource = kubectl(self._namespace, "get", kind, self._name)
        assert condition(resource, "Ready")["status"] == "True", condition(resource, "Ready")
        return resource


class EtcdWitness(Witness):
    class Client(etcd_traffic_client.Writer):
        INTERVAL = 0.05
        _context = functools.cache(etcd_traffic_client.Writer._context)

    def _client(self, host):
        return self.Client(host, 2379, None)

    def _restored(self, reader, lost, fresh):
        """In place. The writes since the backup go by design, and that they have gone shows that it took place."""
        lost = set(lost)
        assert fresh[0] in lost, "a write from after the backup is still there"
        self._kept = sorted({*self._backed_up, *fresh} - {*lost})
        survivor = next((n for n, key in enumerate(fresh) if key not in lost), len(fresh))
        return reader.missing(self._backed_up) + [key for key in fresh[survivor:] if key in lost]

    def _check_topology(self, reader, resource):
        shown = {member["name"]: member["id"] for member in resource["status"]["members"]}
        try:
            listed = reader.call("cluster/member/list")
            voters = {each["name"]: f"{int(each['ID']):x}" for each in listed["members"] if not each.get("isLearner")}
            assert voters == shown and len(listed["members"]) == resource["spec"]["size"], (listed, shown)
            revision = reader.call("kv/range", key="AA==")["header"]["revision"]
            hashkv = ["etcdctl", "endpoint", "hashkv", "--cluster", f"--rev={revision}", "-w", "json"]
            answers = json.loads(
                subprocess.check_output(["kubectl", "-n", self._namespace, "exec", min(shown), "--", *hashkv])
            )
        except (*reader.FAILURES, subprocess.CalledProcessError) as error:
            reader._disconnect()
            raise AssertionError(repr(error)) from None
        hashes = {answer["HashKV"]["hash"] for answer in answers}
        assert len(hashes) == 1, f"the members have {len(hashes)} hashes at revision {revision}"


class RedisWitness(Witness):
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

    def _restored(self, reader, lost, fresh):
        """Into the cluster `copy`, while the original must lose nothing."""
        lost += reader.missing(self._kept)
        self._kept += fresh
        return lost + self._client(f"copy.{self._namespace}.svc.cluster.local").missing(self._backed_up)

    def _check_topology(self, reader, resource):
        shown, shards = {}, resource["status"]["shards"]
        for shard in shards:
            (master,) = (node["id"] for node in shard["nodes"] if node["role"] == "master")
            shown |= {node["id"]: (master, []) for node in shard["nodes"]} | {master: ("-", shard["slots"].split(","))}
        spec, counts = resource["spec"], [shard["slotCount"] for shard in shards]
        assert sum(counts) == 16384 and max(counts) - min(counts) <= 1, counts
        assert len(shown) == spec["shards"] * (1 + spec["replicasPerShard"]), shown
        try:
            views = reader.views()
        except reader.FAILURES as error:
            reader._disconnect()
            raise AssertionError(repr(error)) from None
        for view in views:  # an open slot would show as one more range
            seen = {line[0]: (line[3], line[8:]) for line in map(str.split, view.decode().splitlines())}
            assert seen == shown, (seen, shown)


def witness_of(resource):
    return {"EtcdCluster": EtcdWitness, "RedisCluster": RedisWitness}[resource["kind"]](resource)


if __name__ == "__main__":
    witness = None
    for news in map(json.loads, sys.stdin):
        witness = witness or witness_of(news["resource"])
        print(json.dumps(witness.testify(news["stage"], news["resource"])), flush=True)
