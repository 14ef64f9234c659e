"""Test helpers that handle a MySQLCluster as its users would: with kubectl and a plain client."""

import json
import sys

from tests.support.cluster import ROOT, condition
from tests.support.store import DATA, AnyStore
from tests.support.waiting import eventually

VERSION = "8.4.2"


class Mysql(AnyStore):
    KIND, PORT, WRITER = "MySQLCluster", 3306, "tests.support.mysql_client"
    BACKUP, DRIVER, LONGEST_PAUSE = "MySQLBackup", "mysql", 15  # The benchmark measures the pause.

    def create(self, **spec):
        """Returns when the cluster is Ready and holds DATA."""
        self.apply(**{"version": VERSION} | self.small | spec)
        self.wait_for()
        eventually(lambda: self.write(DATA) or True)  # until kube-proxy has the Service
        return self

    def pods(self):
        """What status says about each pod."""
        return {each["pod"]: each for each in self.status()["pods"]}

    def primary(self):
        return self.status().get("primary")

    def replicas(self):
        return [pod for pod, each in self.pods().items() if each["role"] == "replica"]

    def endpoints(self, service=""):
        """The ready pods behind one of the Services."""
        slices = self.namespace.list("endpointslices", f"kubernetes.io/service-name={self.name}{service}")
        found = [each for item in slices for each in item.get("endpoints") or []]
        return {each["targetRef"]["name"] for each in found if each["conditions"]["ready"]}

    def ask(self, *statements, service="", check=True, **login):
        """Runs statements through a Service, and returns the rows of the last. One with values is a tuple."""
        request = {
            "host": f"{self.name}{service}.{self.namespace.domain}",
            "statements": [[each] if isinstance(each, str) else each for each in statements],
        } | login
        if "password" not in login:
            request["password"] = self.secret("connection", "password")
        if "ca" not in login:
            request["ca"] = self.material(f"{self.name}-connection").get("ca.crt")
        command = [sys.executable, "-m", self.WRITER, "ask"]
        result = self.namespace.cluster.inside(*command, input=json.dumps(request), cwd=ROOT, check=check)
        return json.loads(result.stdout) if check else result

    def sql(self, pod, statements, **options):
        """Runs MySQL's own client in a pod, and returns its output."""
        client = ["mysql", "--defaults-file=/var/run/mysqld/client.cnf", "-BN", "-e", statements]
        return self.namespace.kubectl("exec", pod, "-c", "server", "--", *client, **options).stdout.strip()

    def write(self, keys, **options):
        self.ask(
            "CREATE DATABASE IF NOT EXISTS test",
            "CREATE TABLE IF NOT EXISTS test.pairs (k VARCHAR(200) PRIMARY KEY, v TEXT)",
            ("REPLACE INTO test.pairs VALUES " + ", ".join(["%s"] * len(keys)), *keys.items()),
            **options,
        )

    def lookup(self, keys, **options):
        found = dict(self.ask("SELECT k, v FROM test.pairs", **options))
        return {key: found.get(key) for key in keys}

    def settle(self):
        """Waits until status is Ready, and the servers themselves confirm one primary that all others follow."""

        def is_settled():
            self.wait_for(timeout=300)
            pods, primary = self.children("pods").values(), self.primary()
            assert len(pods) == self.namespace.get(self.resource)["spec"]["instances"]
            primary_id = self.sql(primary, "SELECT @@server_uuid")
            for pod in pods:
                assert condition(pod, "Ready").get("status") == "True" and "deletionTimestamp" not in pod["metadata"]
                link = "SELECT SOURCE_UUID, SERVICE_STATE FROM performance_schema.replication_connection_status"
                found = self.sql(pod["metadata"]["name"], f"SELECT @@super_read_only; {link}").split()
                assert found == (["0"] if pod["metadata"]["name"] == primary else ["1", primary_id, "ON"])
            return self.is_ready()

        eventually(is_settled, timeout=300, interval=1)

    def assert_whole(self, **options):
        """Asserts that the Service leads to a server with every value, and that all servers have the same rows."""
        eventually(lambda: self.lookup(DATA, **options) == DATA, timeout=30)
        checksums = "CHECKSUM TABLE test.pairs, bank.accounts, bank.ledger"
        eventually(lambda: len({self.sql(pod, checksums) for pod in self.pods()}) == 1, timeout=30)
