"""A RedisCluster, handled as its users would: with kubectl and with a cluster client."""

import base64
import json
import sys
from dataclasses import dataclass

from tests.support.cluster import ROOT, Namespace

DATA = {f"key:{number}": f"value {number}" for number in range(500)}


def manifest(name, **spec):
    return {"apiVersion": "rolecall.dev/v1alpha1", "kind": "RedisCluster", "metadata": {"name": name}, "spec": spec}


@dataclass(frozen=True)
class Store:
    namespace: Namespace
    name: str

    @property
    def resource(self):
        return f"rediscluster/{self.name}"

    def apply(self, **spec):
        self.namespace.apply(manifest(self.name, **spec))

    def edit(self, check=True, **spec):
        return self.namespace.patch(self.resource, {"spec": spec}, check=check)

    def wait_for(self, *condition, **options):
        return self.namespace.wait_for(self.resource, *condition, **options)

    def children(self, kinds):
        found = self.namespace.list(kinds, f"app.kubernetes.io/instance={self.name}")
        return {f"{item['kind']}/{item['metadata']['name']}": item for item in found}

    def uids(self, kinds):
        return {name: item["metadata"]["uid"] for name, item in self.children(kinds).items()}

    def nodes(self):
        """What status says about each pod."""
        shards = self.namespace.get(self.resource)["status"]["shards"]
        return {node["pod"]: node for shard in shards for node in shard["nodes"]}

    def secret(self, suffix, key):
        return base64.b64decode(self.namespace.get(f"secret/{self.name}-{suffix}")["data"][key]).decode()

    def ask(self, write=None, login=True, check=True):
        request = {
            "host": f"{self.name}.{self.namespace.name}.svc.cluster.local",
            "password": self.secret("auth", "password") if login else None,
            "write": write,
            "read": list(DATA),
        }
        command = [sys.executable, "-m", "tests.support.redis_client"]
        result = self.namespace.cluster.inside(*command, input=json.dumps(request), cwd=ROOT, check=check)
        return json.loads(result.stdout) if check else result

    def assert_whole(self, **options):
        """Every value reads back, and every master lists the very nodes, roles and slots that status shows."""
        answer = self.ask(**options)
        assert answer["values"] == list(DATA.values())
        shown = {}
        for shard in self.namespace.get(self.resource)["status"]["shards"]:
            (master,) = (node["id"] for node in shard["nodes"] if node["role"] == "master")
            shown |= {node["id"]: (master, []) for node in shard["nodes"]} | {master: ("-", [shard["slots"]])}
        for view in answer["views"]:
            assert {line[0]: (line[3], line[8:]) for line in map(str.split, view.splitlines())} == shown
        return answer
