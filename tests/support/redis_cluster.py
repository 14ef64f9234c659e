"""Test helpers that handle a RedisCluster as its users would: with kubectl and a cluster client."""

import json
import sys

from tests.support.cluster import ROOT, condition
from tests.support.store import DATA, AnyStore, resource
from tests.support.waiting import eventually


def manifest(name, **spec):
    return resource(Store.KIND, name, spec)


def uri_connects(cluster, secret):
    """Whether a client that has only the `uri` and `ca.crt` of a connection Secret can run a command."""
    script = (
        "import json, sys, redis; secret = json.load(sys.stdin); "
        "tls = {'ssl_ca_data': secret['ca.crt'], 'ssl_check_hostname': True} if 'ca.crt' in secret else {}; "
        "redis.from_url(secret['uri'], **tls).dbsize()"
    )
    return cluster.inside(sys.executable, "-c", script, input=json.dumps(secret), check=False).returncode == 0


class Store(AnyStore):
    KIND, PORT, WRITER = "RedisCluster", 6379, "tests.support.redis_traffic_client"
    BACKUP, DRIVER, LONGEST_PAUSE = "RedisBackup", "redis", 3

    def nodes(self):
        """What status says about each pod."""
        shards = self.namespace.get(self.resource)["status"]["shards"]
        return {node["pod"]: node for shard in shards for node in shard["nodes"]}

    def masters(self):
        return [pod for pod, node in self.nodes().items() if node["role"] == "master"]

    def cli(self, pod, *command, check=True, stderr=False):
        """One command to one node, from inside its pod."""
        script = 'REDISCLI_AUTH=$(cat /run/rolecall/operator-password) $ENGINE-cli $CLI_OPTIONS --user rolecall-operator "$@"'
        result = self.namespace.kubectl(
            "exec", pod, "-c", "server", "--", "sh", "-c", script, "sh", *command, check=check
        )
        return (result.stderr if stderr else result.stdout).strip()

    def settle(self):
        """Wait until every pod is ready, and status is Ready and shows the current node IDs."""

        def is_settled():
            pods = self.children("pods").values()
            assert all(condition(pod, "Ready").get("status") == "True" for pod in pods)
            self.wait_for(timeout=300)
            shown = {pod: node.get("id") for pod, node in self.nodes().items()}
            return shown == {pod: self.cli(pod, "cluster", "myid", check=False) for pod in shown}

        eventually(is_settled, timeout=300, interval=1)

    def ask(self, write=None, login=True, check=True, **given):
        request = {
            "host": f"{self.name}.{self.namespace.domain}",
            "username": None,
            "password": self.secret("auth", "password") if login and "password" not in given else None,
            "ca": None,
            "write": write,
            "read": list(DATA),
        }
        command = [sys.executable, "-m", "tests.support.redis_client"]
        result = self.namespace.cluster.inside(*command, input=json.dumps(request | given), cwd=ROOT, check=check)
        return json.loads(result.stdout) if check else result

    def assert_whole(self, **options):
        """Assert that every value reads back, and that every node lists the same nodes, roles and slots as status."""
        answer = self.ask(**options)
        assert answer["values"] == list(DATA.values())
        shown, shards = {}, self.namespace.get(self.resource)["status"]["shards"]
        for shard in shards:
            (master,) = (node["id"] for node in shard["nodes"] if node["role"] == "master")
            shown |= {node["id"]: (master, []) for node in shard["nodes"]} | {master: ("-", shard["slots"].split(","))}
        counts = [shard["slotCount"] for shard in shards]
        assert sum(counts) == 16384 and max(counts) - min(counts) <= 1
        for view in answer["views"]:  # an open slot would show as one more range
            assert {line[0]: (line[3], line[8:]) for line in map(str.split, view.splitlines())} == shown
        return answer
