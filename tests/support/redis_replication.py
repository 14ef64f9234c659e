"""Test helpers that handle a Redis as its users would: with kubectl and a client that knows nothing of clusters."""

import json
import sys

from tests.support.cluster import ROOT, condition
from tests.support.redis_cluster import Store
from tests.support.store import DATA, AnyStore
from tests.support.waiting import eventually

IN_FLIGHT = 1  # A server may answer the one writer of a test, and fail before it has sent that write to a replica.


class Replicated(AnyStore):
    KIND, PORT, WRITER = "Redis", 6379, "tests.support.plain_redis_client"
    BACKUP, DRIVER, LONGEST_PAUSE = "RedisBackup", "redis", 3

    cli = Store.cli

    def create(self, **spec):
        """Returns when the store is Ready and holds DATA."""
        self.apply(**self.small | spec)
        self.wait_for()
        eventually(lambda: self.ask(write=DATA))  # until kube-proxy has the Service
        return self

    def pods(self):
        """What status says about each pod."""
        return {each["pod"]: each for each in self.status()["pods"]}

    def primary(self):
        return self.status().get("primary")

    def replicas(self):
        return [pod for pod, each in self.pods().items() if each["role"] == "replica"]

    def info(self, pod, section="replication"):
        return dict(line.split(":", 1) for line in self.cli(pod, "info", section).splitlines() if ":" in line)

    def ask(self, write=None, service="", check=True, **given):
        spec = self.namespace.get(self.resource)["spec"]
        request = {
            "host": f"{self.name}{service}.{self.namespace.domain}",
            "username": None,
            "password": self.secret("auth", "password")
            if spec["auth"]["enabled"] and "password" not in given
            else None,
            "ca": self.secret("tls", "ca.crt") if spec["tls"]["enabled"] else None,
            "db": 0,
            "write": write,
            "read": list(DATA),
        }
        command = [sys.executable, "-m", self.WRITER, "ask"]
        result = self.namespace.cluster.inside(*command, input=json.dumps(request | given), cwd=ROOT, check=check)
        return json.loads(result.stdout) if check else result

    def settle(self):
        """Waits until status is Ready, and the servers themselves confirm one primary that all others follow."""

        def is_settled():
            self.wait_for(timeout=300)
            pods, primary = self.children("pods"), self.primary()
            assert len(pods) == self.namespace.get(self.resource)["spec"]["instances"]
            for pod in pods.values():
                assert condition(pod, "Ready").get("status") == "True" and "deletionTimestamp" not in pod["metadata"]
                info = self.info(pod["metadata"]["name"])
                if pod["metadata"]["name"] == primary:
                    assert info["role"] == "master"
                else:
                    assert (info.get("master_host"), info.get("master_link_status")) == (self.ip(primary), "up")
            return self.is_ready()

        eventually(is_settled, timeout=300, interval=1)

    def ip(self, pod):
        return (self.namespace.get(f"pod/{pod}") or {"status": {}})["status"].get("podIP")

    def assert_whole(self, **options):
        """Asserts that the Service leads to a primary with every value."""
        wanted = {"values": list(DATA.values()), "role": "master"}
        eventually(lambda: self.ask(**options) == wanted, timeout=30)
